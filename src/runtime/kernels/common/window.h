#pragma once

#include "runtime/context.h"
#include "runtime/params/window_params.h"

namespace forge::rt {

// WindowParams resolved for one input. There are always three axes: missing ones come first, and
// have size 1. A pixel is a position over the batch and these axes, and a kernel position one in
// the window.
struct Window {
  struct Axis {
    Dim input = 1;
    Dim output = 1;
    Dim size = 1;
    Dim stride = 1;
    Dim dilation = 1;
    Dim before = 0;
  };
  // An output pixel.
  struct Place {
    Dim image;
    Dim at[kMaxWindowRank];
  };

  int rank = 0;
  Dim batch = 0;
  Dim channels = 0;  // of the input
  Axis axes[kMaxWindowRank];

  Dim kernel_size() const;
  Dim output_pixels() const;
  Shape output_shape(Dim output_channels) const;
  Place place_of(Dim pixel) const;
};

Status require_window_rank(Context& c, const WindowParams& params, const Shape& input);

// The window has the sizes of the filter's first axes, or those in `params` if there is no filter.
Status resolve_window(Context& c, const WindowParams& params, const Shape& input,
                      const Shape* filter, Window& window);

// Calls visit(kernel position, input pixel) for those of an output pixel's positions that are not
// padding.
template <typename Visit>
void for_each_kernel_position(const Window& window, Dim pixel, const Visit& visit) {
  const Window::Place place = window.place_of(pixel);
  const auto along = [&](int i, Dim position, Dim source, const auto& next) {
    const Window::Axis& axis = window.axes[i];
    for (Dim k = 0; k < axis.size; ++k) {
      const Dim at = place.at[i] * axis.stride - axis.before + k * axis.dilation;
      if (at >= 0 && at < axis.input) next(position * axis.size + k, source * axis.input + at);
    }
  };
  along(0, 0, place.image, [&](Dim plane_position, Dim plane) {
    along(1, plane_position, plane,
          [&](Dim row_position, Dim row) { along(2, row_position, row, visit); });
  });
}

}  // namespace forge::rt
