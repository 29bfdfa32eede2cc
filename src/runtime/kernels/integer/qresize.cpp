// Bilinear resizing that keeps the input's scale. int8 and int16 have fixed-point coordinates, and
// uint8 is blended in float32.
#include <cmath>

#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/image/resize.h"
#include "runtime/kernels/integer/fixed_point.h"
#include "runtime/microkernels/integer/byte_resize.h"

namespace forge::rt {
namespace {

class FixedResizeAxis {
 public:
  FixedResizeAxis(Context& c, int axis) : last_(c.input(0).shape[axis] - 1) {
    const auto params = c.params<ResizeParams>();
    const Dim size = c.output(0).shape[axis];
    const Dim ends = params.align_corners != 0 && size > 1 ? 1 : 0;
    step_ = (int64_t{last_ + 1 - ends} * kWholePixel + (size - ends) / 2) / (size - ends);
    start_ = params.half_pixel_centers != 0 ? step_ / 2 - kWholePixel / 2 : 0;
  }

  FixedNeighbours operator[](Dim pixel) const {
    const int64_t at = clamp_integer(start_ + pixel * step_, 0, int64_t{last_} * kWholePixel);
    const auto low = static_cast<Dim>(at / kWholePixel);
    return {low, minimum(low + 1, last_), static_cast<int16_t>(at % kWholePixel)};
  }

 private:
  Dim last_;
  int64_t step_;
  int64_t start_;
};

// Calls blend(the four input pixels, by row and then column; their y and x; the output pixel).
template <typename T, typename Axis, typename Blend>
Status blend_each_pixel(Context& c, const Axis& down, const Axis& across, const Blend& blend) {
  const Shape& from = c.input(0).shape;
  const Shape& to = c.output(0).shape;
  c.parallel_for(to.count(0, 2), dim_product(to.count(2, 4), 8), [&](Dim begin, Dim end, int) {
    T* out = c.output(0).as<T>() + begin * to.count(2, 4);
    for (Dim row = begin; row < end; ++row) {
      const auto y = down[row % to[1]];
      const T* top = c.input(0).as<T>() + (row / to[1] * from[1] + y.low) * from.count(2, 4);
      const T* bottom = top + (y.high - y.low) * from.count(2, 4);
      for (Dim column = 0; column < to[2]; ++column, out += to[3]) {
        const auto x = across[column];
        const Dim left = x.low * to[3];
        const Dim right = x.high * to[3];
        for (Dim i = 0, channels = to[3]; i < channels; ++i) {
          out[i] = blend(top[left + i], top[right + i], bottom[left + i], bottom[right + i],
                         y.weight, x.weight);
        }
      }
    }
  });
  return Status::ok;
}

template <typename T>
Status reference_qresize(Context& c) {
  const auto blend = [](T top_left, T top_right, T bottom_left, T bottom_right, int y, int x) {
    const int64_t top = top_left * (kWholePixel - x) + top_right * x;
    const int64_t bottom = bottom_left * (kWholePixel - x) + bottom_right * x;
    const int64_t sum = top * (kWholePixel - y) + bottom * y;
    constexpr int64_t kWhole = kWholePixel * kWholePixel;
    return static_cast<T>((sum + (sum > 0 ? kWhole : -kWhole) / 2) / kWhole);
  };
  return blend_each_pixel<T>(c, FixedResizeAxis(c, 1), FixedResizeAxis(c, 2), blend);
}

// Stretches input rows to the new width, keeping the last two, and blends each output row from
// them.
Status resize_bytes(Context& c) {
  const Shape& from = c.input(0).shape;
  const Shape& to = c.output(0).shape;
  const Dim row_size = to.count(2, 4);
  const FixedResizeAxis down(c, 1);
  const FixedResizeAxis across(c, 2);
  FixedNeighbours* columns = nullptr;
  int32_t* kept_rows = nullptr;
  FORGE_TRY(c.temporary(to[2], columns));
  FORGE_TRY(c.temporary(dim_product(row_size, 2 * c.threads()), kept_rows));
  for (Dim x = 0; x < to[2]; ++x) columns[x] = across[x];
  const auto stretch = microkernel::stretch_byte_row(c.cpu());
  const auto blend = microkernel::blend_byte_rows(c.cpu());

  c.parallel_for(to.count(0, 2), dim_product(row_size, 2), [&](Dim begin, Dim end, int worker) {
    Dim kept[2] = {-1, -1};
    const auto stretched = [&](Dim row) {
      int32_t* slot = kept_rows + (2 * worker + row % 2) * row_size;
      if (kept[row % 2] != row) {
        stretch(c.input(0).as<i8>() + row * from.count(2, 4), columns, to[2], to[3], slot);
        kept[row % 2] = row;
      }
      return slot;
    };
    for (Dim row = begin; row < end; ++row) {
      const Dim first = row / to[1] * from[1];
      const FixedNeighbours y = down[row % to[1]];
      blend(stretched(first + y.low), stretched(first + y.high), y.weight, row_size,
            c.output(0).as<i8>() + row * row_size);
    }
  });
  return Status::ok;
}

struct FloatResizeAxis {
  ResizeAxis axis;

  // Before the first pixel's centre, the weight is negative. It shows in the rounding.
  Neighbours operator[](Dim pixel) const {
    const float at = axis.source(pixel);
    const Dim low = axis.clamp(static_cast<Dim>(std::floor(at)));
    return {low, axis.clamp(static_cast<Dim>(std::ceil(at))), at - static_cast<float>(low)};
  }
};

Status resize_unsigned_bytes(Context& c) {
  const auto blend = [](float top_left, float top_right, float bottom_left, float bottom_right,
                        float y, float x) {
    const float sum = top_left * (1 - y) * (1 - x) + bottom_left * y * (1 - x) +
                      top_right * (1 - y) * x + bottom_right * y * x;
    const float raised = sum + 0.5F;  // may itself round up, as it does in LiteRT
    return static_cast<u8>(static_cast<int32_t>(raised));
  };
  return blend_each_pixel<u8>(c, FloatResizeAxis{{c, 1}}, FloatResizeAxis{{c, 2}}, blend);
}

template <typename T>
Status qresize_bilinear(Context& c) {
  if constexpr (std::is_same_v<T, u8>) {
    return resize_unsigned_bytes(c);
  } else {
    return std::is_same_v<T, i8> && !c.uses_reference() ? resize_bytes(c) : reference_qresize<T>(c);
  }
}

}  // namespace

FORGE_KERNEL(QResizeBilinear, (i8, i16, u8), qresize_bilinear<T>)

}  // namespace forge::rt
