// What biases and normalisations need beyond elementwise arithmetic.
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"

namespace forge::rt {
namespace {

// Adds a vector along axis 1.
template <typename T>
Status add_bias(Context& c) {
  const Shape& shape = c.input(0).shape;
  const Dim plane = shape.count(2, shape.rank);
  const T* x = c.input(0).as<T>();
  T* y = c.output(0).as<T>();
  for (Dim at = 0; at < shape[0] * shape[1]; ++at) {
    const T bias = c.input(1).as<T>()[at % shape[1]];
    for (Dim i = 0; i < plane; ++i) *y++ = add(*x++, bias);
  }
  return Status::ok;
}

// Each channel's mean, its variance, and its variance with Bessel's correction.
Status moments(Context& c) {
  const Dim channels = c.input(0).shape.back();
  const Dim pixels = c.input(0).count() / channels;
  const auto count = static_cast<double>(pixels);
  const float* x = c.input(0).as<f32>();
  auto* means = c.scratch<double>();
  double* squares = means + channels;
  for (Dim i = 0; i < 2 * channels; ++i) means[i] = 0;
  for (Dim pixel = 0; pixel < pixels; ++pixel) {
    for (Dim i = 0; i < channels; ++i) means[i] += x[pixel * channels + i];
  }
  for (Dim i = 0; i < channels; ++i) means[i] /= count;
  for (Dim pixel = 0; pixel < pixels; ++pixel) {
    for (Dim i = 0; i < channels; ++i) {
      const double deviation = x[pixel * channels + i] - means[i];
      squares[i] += deviation * deviation;
    }
  }
  for (Dim i = 0; i < channels; ++i) {
    c.output(0).as<f32>()[i] = static_cast<float>(means[i]);
    c.output(1).as<f32>()[i] = static_cast<float>(squares[i] / count);
    c.output(2).as<f32>()[i] = static_cast<float>(squares[i] / (pixels > 1 ? count - 1 : count));
  }
  return Status::ok;
}

}  // namespace

Status bias_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 2, "the input"));
  FORGE_TRY(require_shape(c, c.input(1), {c.input(0).shape[1]}, "the bias"));
  return same_shape(c);
}

Status moments_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "the input"));
  const Dim channels = c.input(0).shape.back();
  for (int i = 0; i < c.output_count(); ++i) c.output(i).shape = {channels};
  c.reserve_scratch(dim_product(channels, 2 * sizeof(double)));
  return Status::ok;
}

FORGE_KERNEL(BiasAddChannelsFirst, (f32, f64, i32, i64, u64, c64), add_bias<T>)
FORGE_KERNEL(ChannelMoments, (f32), moments)

}  // namespace forge::rt
