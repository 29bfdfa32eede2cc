#pragma once

#include <cstdint>

namespace forge::rt {

struct ResizeParams {
  int32_t align_corners;
  int32_t half_pixel_centers;
};

enum class ResampleFilter : int32_t {
  lanczos3,
  lanczos1,
  lanczos5,
  gaussian,
  box,
  triangle,
  keys_cubic,
  mitchell_cubic,
};

struct ScaleAndTranslateParams {
  ResampleFilter filter;
  int32_t antialias;
};

struct CropAndResizeParams {
  int32_t nearest;
  float outside_value;
};

// What a projective transform reads outside the image.
enum class FillMode : int32_t { constant, reflect, wrap, nearest };

struct ProjectiveParams {
  int32_t nearest;
  FillMode fill_mode;
};

// Each pair is (height, width).
struct PatchParams {
  int32_t size[2];
  int32_t stride[2];
  int32_t rate[2];
  int32_t pads_to_same;
};

struct SuppressionParams {
  int32_t pads_to_limit;
};

struct CombinedSuppressionParams {
  int32_t pads_per_class;
  int32_t clips_boxes;
};

}  // namespace forge::rt
