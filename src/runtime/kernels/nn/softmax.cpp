#include "runtime/kernels/nn/softmax.h"

#include "runtime/kernels/common/elementwise.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

template <typename T, bool Logarithm>
void softmax_plainly(const T* in, T* out, Dim rows, Dim length) {
  for (Dim row = 0; row < rows; ++row, in += length, out += length) {
    T largest = in[0];
    for (Dim i = 1; i < length; ++i) largest = larger(largest, in[i]);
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
    if (!(kInDriver && c.isa() == Isa::plain)) {
      return map_rows<T>(c, 8 * kSimpleCost, tuned_softmax_rows(c.isa()));
    }
  }
  return map_rows<T>(c, kLibmCost, softmax_plainly<T, false>);
}

template <typename T>
Status log_softmax(Context& c) {
  return map_rows<T>(c, kLibmCost, softmax_plainly<T, true>);
}

}  // namespace

Status softmax_shape(Context& c) {
  if (c.input(0).rank() == 0) return c.fail("the logits must have at least one axis");
  return same_shape(c);
}

void softmax_floats(Isa isa, const float* in, float* out, Dim rows, Dim length) {
  if (kInDriver && isa == Isa::plain) return softmax_plainly<float, false>(in, out, rows, length);
  tuned_softmax_rows(isa)(in, out, rows, length);
}

FORGE_KERNEL(Softmax, (f32, f64), softmax<T>, kUsesLibm | kInPlace)
FORGE_KERNEL(LogSoftmax, (f32, f64), log_softmax<T>, kUsesLibm)

}  // namespace forge::rt
