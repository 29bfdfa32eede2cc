#pragma once

#include <algorithm>

#include "runtime/kernels/common/operand_checks.h"

// What the kernels of non-maximum suppression (NMS) share.
namespace forge::rt {

struct DetectionBox {
  // From (y, x) of any two opposite corners.
  explicit DetectionBox(const float* corners)
      : top(std::min(corners[0], corners[2])),
        left(std::min(corners[1], corners[3])),
        bottom(std::max(corners[0], corners[2])),
        right(std::max(corners[1], corners[3])),
        area((bottom - top) * (right - left)) {}

  float top;
  float left;
  float bottom;
  float right;
  float area;
};

inline float intersection_over_union(const DetectionBox& a, const DetectionBox& b) {
  if (a.area <= 0 || b.area <= 0) return 0;
  const float height = std::max(std::min(a.bottom, b.bottom) - std::max(a.top, b.top), 0.0F);
  const float width = std::max(std::min(a.right, b.right) - std::max(a.left, b.left), 0.0F);
  return height * width / (a.area + b.area - height * width);
}

inline Status read_float(Context& c, int input, const char* what, float& value) {
  FORGE_TRY(require_single(c, c.input(input), what));
  value = *c.input(input).as<float>();
  return Status::ok;
}

inline Status read_iou_threshold(Context& c, int input, float& threshold) {
  FORGE_TRY(read_float(c, input, "iou_threshold", threshold));
  return threshold >= 0 && threshold <= 1 ? Status::ok : c.fail("iou_threshold must be in [0, 1]");
}

}  // namespace forge::rt
