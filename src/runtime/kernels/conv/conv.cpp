// Convolution with a filter in TensorFlow's layout: the reference, and all types but float32.
#include "runtime/kernels/conv/conv.h"

#include "runtime/kernel.h"
#include "runtime/kernels/matmul/activator.h"

namespace forge::rt {

Status require_channels(Context& c, Dim given, Dim taken) {
  if (may_equal(given, taken)) return Status::ok;
  return c.fail("the input has {} channels, but the filter takes {}", {given, taken});
}

Status check_groups(Context& c, const ConvSize& size) {
  const Dim channels = size.window.channels;
  if (!is_known(channels) || !is_known(size.depth) || !is_known(size.columns)) return Status::ok;
  if (channels < 1 || size.depth < 1) return c.fail("a convolution needs at least one channel");
  if (channels % size.depth != 0) return require_channels(c, channels, size.depth);
  if (size.columns % size.groups() == 0) return Status::ok;
  return c.fail("{} output channels do not fall into {} groups", {size.columns, size.groups()});
}

Status resolve_conv(Context& c, const ConvParams& params, const Shape& input, ConvSize& size) {
  const Shape& filter = c.input(1).shape;
  FORGE_TRY(resolve_window(c, params.window, input, &filter, size.window));
  FORGE_TRY(c.require_rank(c.input(1), input.rank, "the filter"));
  size.depth = filter[filter.rank - 2];
  size.columns = filter.back();
  if (params.depthwise != 0) {
    FORGE_TRY(require_channels(c, input.back(), size.depth));
    size.columns = dim_product(size.depth, size.columns);
    size.depth = 1;
  }
  return check_groups(c, size);
}

namespace {

template <typename T>
Status conv(Context& c) {
  const auto params = c.params<ConvParams>();
  ConvSize size;
  FORGE_TRY(resolve_conv(c, params, c.input(0).shape, size));
  const T* filter = c.input(1).as<T>();
  const Dim columns = size.columns;
  convolve_plainly<T>(c, size, [=](Dim k, Dim n) { return filter[k * columns + n]; });
  apply_epilogue<T>(c, 2, params);
  return Status::ok;
}

}  // namespace

Status conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_conv(c, c.params<ConvParams>(), c.input(0).shape, size));
  return set_product_shape(c, 2, size.window.output_shape(size.columns));
}

FORGE_KERNEL(Conv, (f32, f64, i32), conv<T>)

}  // namespace forge::rt
