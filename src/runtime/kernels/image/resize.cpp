#include "runtime/kernels/image/resize.h"

#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"

namespace forge::rt {

Status resize_shape(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 4, "the images"));
  FORGE_TRY(require_shape(c, c.input(1), {2}, "the size"));
  const Shape& images = c.input(0).shape;
  Shape size;
  FORGE_TRY(c.read_shape(c.input(1), size));
  if (images.count(1, 3) == 0 || size.count() == 0) {
    return c.fail("cannot resize {} to {}: heights and widths must be positive", {images, size});
  }
  c.output(0).shape = {images[0], size[0], size[1], images[3]};
  return Status::ok;
}

ResizeAxis::ResizeAxis(const ResizeParams& params, Dim input_size, Dim output_size)
    : input_size_(input_size), output_size_(output_size) {
  const Dim ends = params.align_corners != 0 && output_size_ > 1 ? 1 : 0;
  scale_ = static_cast<float>(input_size_ - ends) / static_cast<float>(output_size_ - ends);
  half_pixel_centers_ =
      params.half_pixel_centers != 0 && (params.single_pixel_at_origin == 0 || output_size_ > 1);
}

namespace {

Status resize_nearest(Context& c) {
  const auto params = c.params<ResizeParams>();
  const Tensor& in = c.input(0);
  Tensor& out = c.output(0);
  const ResizeAxis down(c, 1);
  const ResizeAxis across(c, 2);
  const Dim width = across.output_size();
  Dim* columns = nullptr;
  FORGE_TRY(c.temporary(width, columns));
  for (Dim x = 0; x < width; ++x) columns[x] = nearest_pixel(across, params, x);

  const size_t pixel_bytes = in.shape[3] * element_size(in.dtype);
  c.parallel_for(out.shape.count(0, 2), out.shape.count(2, 4), [&](Dim begin, Dim end, int) {
    Dim previous = -1;
    for (Dim row = begin; row < end; ++row) {
      const Dim source = row / down.output_size() * down.input_size() +
                         nearest_pixel(down, params, row % down.output_size());
      if (source == previous) {
        copy_row(out, row - 1, out, row, width * pixel_bytes);
        continue;
      }
      for (Dim x = 0; x < width; ++x) {
        copy_row(in, source * across.input_size() + columns[x], out, row * width + x, pixel_bytes);
      }
      previous = source;
    }
  });
  return Status::ok;
}

// kChannels is 0 when only `channels` tells their number.
template <int kChannels, typename T>
void stretch_row(const T* in, const Neighbours* columns, Dim width, Dim channels, float* out) {
  if (kChannels != 0) channels = kChannels;
  for (Dim x = 0; x < width; ++x, out += channels) {
    const Neighbours at = columns[x];
    const T* left = in + at.low * channels;
    const T* right = in + at.high * channels;
    for (Dim i = 0; i < channels; ++i) out[i] = lerp(left[i], right[i], at.weight);
  }
}

// Stretches input rows to the new width, keeping the last two, and blends each output row from
// them.
template <typename T>
Status resize_bilinear(Context& c) {
  const T* in = c.input(0).as<T>();
  auto* out = c.output(0).as<float>();
  const Shape& shape = c.output(0).shape;
  const auto params = c.params<ResizeParams>();
  const bool is_band = params.band.output_height > 0;
  if (shape == c.input(0).shape && !is_band) {  // an infinity must not turn into NaN here
    for (Dim i = 0, count = shape.count(); i < count; ++i) out[i] = static_cast<float>(in[i]);
    return Status::ok;
  }
  const ResizeAxis down(c, 1);
  const ResizeAxis whole =
      is_band ? ResizeAxis(params, params.band.input_height, params.band.output_height) : down;
  const ResizeAxis across(c, 2);
  const Dim width = shape[2];
  const Dim channels = shape[3];
  const Dim row_size = width * channels;
  Neighbours* columns = nullptr;
  float* kept_rows = nullptr;
  FORGE_TRY(c.temporary(width, columns));
  FORGE_TRY(c.temporary(dim_product(row_size, 2 * c.threads()), kept_rows));
  for (Dim x = 0; x < width; ++x) columns[x] = neighbours(across, x);
  const auto stretch = channels == 1   ? stretch_row<1, T>
                       : channels == 3 ? stretch_row<3, T>
                                       : stretch_row<0, T>;

  c.parallel_for(shape.count(0, 2), 4 * row_size, [&](Dim begin, Dim end, int worker) {
    Dim kept[2] = {-1, -1};
    const auto stretched = [&](Dim row) {
      float* slot = kept_rows + (2 * worker + row % 2) * row_size;
      if (kept[row % 2] != row) {
        stretch(in + row * across.input_size() * channels, columns, width, channels, slot);
        kept[row % 2] = row;
      }
      return slot;
    };
    for (Dim row = begin; row < end; ++row) {
      const Dim image_start = row / shape[1] * down.input_size();
      const Neighbours at = neighbours(whole, row % shape[1] + params.band.first_output_row);
      const Dim first = params.band.first_input_row;
      const float* top = stretched(image_start + down.clamp(at.low - first));
      const float* bottom = stretched(image_start + down.clamp(at.high - first));
      float* target = out + row * row_size;
      for (Dim i = 0; i < row_size; ++i) target[i] = lerp(top[i], bottom[i], at.weight);
    }
  });
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(ResizeNearestNeighbor, (any), resize_nearest)
FORGE_KERNEL(ResizeBilinear, (f32, u8), resize_bilinear<T>)

}  // namespace forge::rt
