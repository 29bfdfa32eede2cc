#include "runtime/kernels/conv/conv.h"

#include "runtime/kernel.h"
#include "runtime/kernels/matmul/epilogue.h"

namespace forge::rt {

Status require_channels(Context& c, Dim given, Dim taken) {
  if (may_equal(given, taken)) return Status::ok;
  return c.fail("the input has {} channels, but the filter takes {}", {given, taken});
}

Status check_groups(Context& c, const ConvSize& size) {
  const Dim channels = size.window.channels;
  if (!is_known(channels) || !is_known(size.group_channels) || !is_known(size.output_channels))
    return Status::ok;
  if (channels < 1 || size.group_channels < 1)
    return c.fail("a convolution needs at least one channel");
  if (channels % size.group_channels != 0)
    return require_channels(c, channels, size.group_channels);
  if (size.output_channels % size.groups() == 0) return Status::ok;
  return c.fail("{} output channels do not fall into {} groups",
                {size.output_channels, size.groups()});
}

Status resolve_conv(Context& c, const ConvParams& params, const Shape& input, ConvSize& size) {
  const Shape& filter = c.input(1).shape;
  FORGE_TRY(resolve_window(c, params.window, input, &filter, size.window));
  FORGE_TRY(c.require_rank(c.input(1), input.rank, "the filter"));
  size.group_channels = filter[filter.rank - 2];
  size.output_channels = filter.back();
  if (params.depthwise != 0) {
    FORGE_TRY(require_channels(c, input.back(), size.group_channels));
    size.output_channels = dim_product(size.group_channels, size.output_channels);
    size.group_channels = 1;
  }
  return check_groups(c, size);
}

Status conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_conv(c, c.params<ConvParams>(), c.input(0).shape, size));
  return set_shape_with_epilogue(c, 2, size.window.output_shape(size.output_channels));
}

}  // namespace forge::rt
