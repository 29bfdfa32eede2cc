// CropAndResize(images, boxes, image of each box, crop size). A box is (top, left, bottom, right),
// where 0 and 1 are the centres of the first and last pixels.
#include <cmath>

#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/image/crop_axis.h"
#include "runtime/microkernels/numeric/blending.h"

namespace forge::rt {
namespace {

// Fewer would not repay a call for each pixel.
constexpr Dim kMinBlendedChannels = 32;

template <typename T>
void crop_row(Context& c, Dim row) {
  const auto params = c.params<CropAndResizeParams>();
  const Shape& in = c.input(0).shape;
  const Shape& out = c.output(0).shape;
  const Dim channels = in[3];
  const float* box = c.input(1).as<float>() + row / out[1] * 4;
  const T* image = c.input(0).as<T>() + c.input(2).index(row / out[1]) * in.count(1, 4);
  const CropAxis across(box[1], box[3], in[2], out[2], params.nearest != 0);
  Neighbours y{};
  const bool row_inside =
      CropAxis(box[0], box[2], in[1], out[1], params.nearest != 0).find(row % out[1], y);

  float* target = c.output(0).as<float>() + row * out[2] * channels;
  for (Dim column = 0; column < out[2]; ++column, target += channels) {
    Neighbours x{};
    const auto pixel = [&](Dim down, Dim right) {
      return image + (down * in[2] + right) * channels;
    };
    if (!row_inside || !across.find(column, x)) {
      for (Dim i = 0; i < channels; ++i) target[i] = params.outside_value;
    } else if (params.nearest != 0) {
      for (Dim i = 0; i < channels; ++i) target[i] = static_cast<float>(pixel(y.low, x.low)[i]);
    } else {
      const T* corners[4] = {pixel(y.low, x.low), pixel(y.low, x.high), pixel(y.high, x.low),
                             pixel(y.high, x.high)};
      if constexpr (std::is_same_v<T, f32>) {
        if (channels >= kMinBlendedChannels) {
          microkernel::blend_corners(c.cpu())(corners, x.weight, y.weight, target, channels);
          continue;
        }
      }
      for (Dim i = 0; i < channels; ++i) {
        target[i] = lerp(lerp(corners[0][i], corners[1][i], x.weight),
                         lerp(corners[2][i], corners[3][i], x.weight), y.weight);
      }
    }
  }
}

template <typename T>
Status crop_and_resize(Context& c) {
  const Shape& out = c.output(0).shape;
  for (Dim box = 0; box < out[0]; ++box) {
    FORGE_TRY(check_index(c, c.input(2).index(box), c.input(0).shape[0]));
    for (int i = 0; i < 4; ++i) {
      if (!std::isfinite(c.input(1).as<float>()[box * 4 + i])) {
        return c.fail("box {} has a coordinate that is not finite", {box});
      }
    }
  }
  c.parallel_for(out.count(0, 2), 8 * out.count(2, 4), [&](Dim begin, Dim end, int) {
    for (Dim row = begin; row < end; ++row) crop_row<T>(c, row);
  });
  return Status::ok;
}

}  // namespace

Status crop_and_resize_shape(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 4, "the images"));
  FORGE_TRY(require_shape(c, c.input(3), {2}, "crop_size"));
  const Shape& images = c.input(0).shape;
  Shape size;
  FORGE_TRY(c.read_shape(c.input(3), size));
  if (images.count(1, 3) == 0 || size.count() == 0) {
    return c.fail("cannot crop {} from {}: heights and widths must be positive", {size, images});
  }
  Dim boxes = 0;
  if (c.input(1).count() != 0 || c.input(2).count() != 0) {
    FORGE_TRY(c.require_rank(c.input(2), 1, "box_ind"));
    FORGE_TRY(require_shape(c, c.input(1), {c.input(2).shape[0], 4}, "the boxes"));
    boxes = better_known(c.input(1).shape[0], c.input(2).shape[0]);
  }
  c.output(0).shape = {boxes, size[0], size[1], images[3]};
  return Status::ok;
}

FORGE_KERNEL(CropAndResize, (f32, u8), crop_and_resize<T>)

}  // namespace forge::rt
