// Pools over one axis or two, and the mean of each image, in float16.
#include "runtime/microkernels/half/half_pool.h"

#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/window.h"
#include "runtime/kernels/half/half_step.h"
#include "runtime/params/reduction_params.h"

namespace forge::rt {
namespace {

// The inputs that one output's window covers along an axis.
Range covered(const Window::Axis& axis, Dim at) {
  const Dim start = at * axis.stride - axis.before;
  return {maximum<Dim>(start, 0), minimum(start + axis.size, axis.input)};
}

Status resolve_half_pool(Context& c, Window& window) {
  const auto params = c.params<PoolParams>();
  FORGE_TRY(resolve_window(c, params.window, c.input(0).shape, nullptr, window));
  bool fits = window.rank <= 2 && params.channel_window <= 1 &&
              (!is_known(window.channels) || window.channels >= kHalfLanes);
  for (const Window::Axis& axis : window.axes) {
    fits = fits && axis.dilation == 1;
    if (!is_known(axis.output) || axis.output == 0) continue;
    // No window may lie wholly in the padding.
    for (const Range inputs : {covered(axis, 0), covered(axis, axis.output - 1)}) {
      fits = fits && inputs.begin < inputs.end;
    }
  }
  return fits ? Status::ok : c.fail("this pool has no form in float16");
}

template <bool IsMax>
Status half_pool(Context& c) {
  Window window;
  FORGE_TRY(resolve_half_pool(c, window));
  const bool pads_with_zeros = c.params<PoolParams>().pads_with_zeros != 0;
  const Window::Axis& down = window.axes[1];
  const Window::Axis& across = window.axes[2];
  const Dim channels = window.channels;
  const auto pool_row = [&](Dim row) {
    const Range rows = covered(down, row % down.output);
    const Dim first_row = row / down.output * down.input + rows.begin;
    for (Dim x = 0; x < across.output;) {
      const Range columns = covered(across, x);
      HalfBoxes boxes{c.input(0).as<f16>() + (first_row * across.input + columns.begin) * channels,
                      c.output(0).as<f16>() + (row * across.output + x) * channels,
                      channels,
                      rows.end - rows.begin,
                      columns.end - columns.begin,
                      across.input * channels,
                      1,
                      0};
      if (boxes.width == across.size) {
        boxes.count = minimum((across.input - columns.end) / across.stride + 1, across.output - x);
        boxes.box_step = boxes.count > 1 ? across.stride * channels : 0;
      }
      const Dim inside = boxes.height * boxes.width;
      const Dim counted = pads_with_zeros ? window.kernel_size() : inside;
      if constexpr (IsMax) {
        microkernel::half_max_pool(c.cpu())(boxes, counted > inside ? 0 : -kMaxHalf);
      } else {
        microkernel::half_average_pool(c.cpu())(boxes, static_cast<float>(counted));
      }
      x += boxes.count;
    }
  };
  const Dim cost = dim_product(window.kernel_size(), across.output * channels);
  return watched_parallel_for(c, window.batch * down.output, cost, [&](Dim begin, Dim end, int) {
    for (Dim row = begin; row < end; ++row) pool_row(row);
  });
}

Status half_mean(Context& c) {
  const Shape& shape = c.input(0).shape;
  const Dim channels = shape.back();
  const Dim pixels = shape.count(1, shape.rank - 1);
  if (pixels == 0) return c.fail("the mean of nothing is not a number");
  return watched_parallel_for(c, shape[0], pixels * channels, [&](Dim begin, Dim end, int) {
    const HalfBoxes images{c.input(0).as<f16>() + begin * pixels * channels,
                           c.output(0).as<f16>() + begin * channels,
                           channels,
                           1,
                           pixels,
                           0,
                           end - begin,
                           pixels * channels};
    microkernel::half_average_pool(c.cpu())(images, static_cast<float>(pixels));
  });
}

}  // namespace

Status half_pool_shape(Context& c) {
  Window window;
  FORGE_TRY(resolve_half_pool(c, window));
  c.output(0).shape = window.output_shape(window.channels);
  return Status::ok;
}

Status half_mean_shape(Context& c) {
  const Shape& input = c.input(0).shape;
  if (input.rank < 3 || (is_known(input.back()) && input.back() < kHalfLanes)) return c.malformed();
  Shape& shape = c.output(0).shape;
  shape.push(input[0]);
  for (int axis = 2; axis < input.rank && c.params<ReduceParams>().keep_dims != 0; ++axis) {
    shape.push(1);
  }
  shape.push(input.back());
  return Status::ok;
}

FORGE_KERNEL(HalfMaxPool, (f16), half_step<half_pool<true>>, kUsesLibm)
FORGE_KERNEL(HalfAvgPool, (f16), half_step<half_pool<false>>, kUsesLibm)
FORGE_KERNEL(HalfMean, (f16), half_step<half_mean>, kUsesLibm)

}  // namespace forge::rt
