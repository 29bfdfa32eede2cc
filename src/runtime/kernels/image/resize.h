#pragma once

#include "runtime/kernel.h"
#include "runtime/params/image_params.h"

// What the resize kernels share. Each takes NHWC images, then the new height and width.
namespace forge::rt {

// Maps output pixels to input coordinates along one axis. Every step rounds to float32 where
// TensorFlow's does, because the last bit decides which pixel is read.
class ResizeAxis {
 public:
  ResizeAxis(Context& c, int axis);

  Dim input_size() const { return input_size_; }
  Dim output_size() const { return output_size_; }
  float scale() const { return scale_; }

  float source(Dim pixel) const {
    const auto at = static_cast<float>(pixel);
    return half_pixel_centers_ ? (at + 0.5F) * scale_ - 0.5F : at * scale_;
  }
  // The input pixel that is nearest to one that may lie outside.
  Dim clamp(Dim pixel) const {
    return pixel < 0 ? 0 : pixel >= input_size_ ? input_size_ - 1 : pixel;
  }

 private:
  Dim input_size_;
  Dim output_size_;
  float scale_;
  bool half_pixel_centers_;
};

// The two input pixels around a coordinate, and the weight of the second.
struct Neighbours {
  Dim low;
  Dim high;
  float weight;
};

template <typename T>
float lerp(T low, T high, float weight) {
  return static_cast<float>(low) + (static_cast<float>(high) - static_cast<float>(low)) * weight;
}

}  // namespace forge::rt
