#include "runtime/kernels/nn/softmax.h"

#include "runtime/kernels/common/elementwise.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

template <typename T, bool Logarithm>
void reference_softmax(const T* in, T* out, Dim rows, Dim length) {
  for (Dim row = 0; row < rows; ++row, in += length, out += length) {
    T largest = in[0];
    for (Dim i = 1; i < length; ++i) largest = maximum(largest, in[i]);
    double sum = 0;
    for (Dim i = 0; i < length; ++i) {
      const T shifted = in[i] - largest;
      const T power = std::exp(shifted);
      sum += power;
      out[i] = Logarithm ? shifted : power;
    }
    const T total = static_cast<T>(Logarithm ? std::log(sum) : sum);
    for (Dim i = 0; i < length; ++i) out[i] = Logarithm ? out[i] - total : out[i] / total;
  }
}

template <typename T>
Status map_rows(Context& c, Dim cost, void (*routine)(const T*, T*, Dim, Dim)) {
  const T* in = c.input(0).as<T>();
  T* out = c.output(0).as<T>();
  const Dim length = c.input(0).shape.back();
  c.parallel_for(c.input(0).count() / length, cost * length, [=](Dim begin, Dim end, int) {
    routine(in + begin * length, out + begin * length, end - begin, length);
  });
  return Status::ok;
}

template <typename T>
Status softmax(Context& c) {
  if constexpr (std::is_same_v<T, f32>) {
    if (!c.uses_reference()) {
      return map_rows<T>(c, 8 * kSimpleCost, microkernel::softmax_rows(c.cpu()));
    }
  }
  return map_rows<T>(c, kLibmCost, reference_softmax<T, false>);
}

template <typename T>
Status log_softmax(Context& c) {
  return map_rows<T>(c, kLibmCost, reference_softmax<T, true>);
}

}  // namespace

Status softmax_shape(Context& c) {
  if (c.input(0).rank() == 0) return c.fail("the logits must have at least one axis");
  return same_shape(c);
}

void softmax_floats(CpuFeatures cpu, const float* in, float* out, Dim rows, Dim length) {
  if (is_reference(cpu)) return reference_softmax<float, false>(in, out, rows, length);
  microkernel::softmax_rows(cpu)(in, out, rows, length);
}

FORGE_KERNEL(Softmax, (f32, f64), softmax<T>, kUsesLibm | kInPlace)
FORGE_KERNEL(LogSoftmax, (f32, f64), log_softmax<T>, kUsesLibm)

}  // namespace forge::rt
