#include "runtime/kernels/common/window.h"

namespace forge::rt {
namespace {

Status resolve_axis(Context& c, const WindowParams::Axis& params, bool same, Window::Axis& axis) {
  axis.stride = params.stride;
  axis.dilation = params.dilation;
  axis.before = params.before;
  if ((is_known(axis.size) && axis.size < 1) || axis.stride < 1 || axis.dilation < 1 ||
      params.before < 0 || params.after < 0) {
    return c.fail("a window's size, stride and dilation must be positive");
  }
  const Dim reach = is_known(axis.size) ? dim_product(axis.size - 1, axis.dilation) : kFreeDim;
  const Dim padding = dim_sum(params.before, params.after);
  if (!is_known(axis.input) || !is_known(reach)) {
    const bool keeps_size = axis.stride == 1 && (same || padding == reach);
    axis.output = keeps_size ? axis.input : kFreeDim;
    return Status::ok;
  }
  const Dim padded = dim_sum(axis.input, padding);
  if (dim_sum(dim_sum(padded, reach), axis.stride) == kMaxDim) {
    return c.fail("the window is too large");
  }
  if (same) {
    axis.output = (axis.input + axis.stride - 1) / axis.stride;
    const Dim needed = (axis.output - 1) * axis.stride + reach + 1 - axis.input;
    axis.before = needed > 0 ? needed / 2 : 0;
    return Status::ok;
  }
  axis.output = (padded - reach - 1 + axis.stride) / axis.stride;
  if (axis.output >= 0) return Status::ok;
  return c.fail("a window of {} does not fit in a size of {}", {reach + 1, padded});
}

}  // namespace

Dim Window::kernel_size() const {
  return dim_product(dim_product(axes[0].size, axes[1].size), axes[2].size);
}

Dim Window::output_pixels() const {
  return output_shape(1).count();
}

Shape Window::output_shape(Dim output_channels) const {
  Shape shape;
  shape.push(batch);
  for (int i = kMaxWindowRank - rank; i < kMaxWindowRank; ++i) shape.push(axes[i].output);
  shape.push(output_channels);
  return shape;
}

Window::Place Window::place_of(Dim pixel) const {
  Place place{};
  for (int i = kMaxWindowRank - 1; i >= 0; --i) {
    if (axes[i].output == 1) continue;
    place.at[i] = pixel % axes[i].output;
    pixel /= axes[i].output;
  }
  place.image = pixel;
  return place;
}

Status require_window_rank(Context& c, const WindowParams& params, const Shape& input) {
  if (params.rank >= 1 && params.rank <= kMaxWindowRank && input.rank == params.rank + 2) {
    return Status::ok;
  }
  return c.fail("the input must have {} dimensions, but has shape {}",
                {int64_t{params.rank} + 2, input});
}

Status resolve_window(Context& c, const WindowParams& params, const Shape& input,
                      const Shape* filter, Window& window) {
  FORGE_TRY(require_window_rank(c, params, input));
  window.rank = params.rank;
  window.batch = input[0];
  window.channels = input.back();
  for (int i = 0; i < params.rank; ++i) {
    Window::Axis& axis = window.axes[kMaxWindowRank - params.rank + i];
    axis.input = input[i + 1];
    axis.size = filter != nullptr ? (*filter)[i] : params.axes[i].size;
    FORGE_TRY(resolve_axis(c, params.axes[i], params.same != 0, axis));
  }
  return Status::ok;
}

}  // namespace forge::rt
