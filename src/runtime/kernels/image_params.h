#pragma once

#include <cstdint>

namespace forge::rt {

struct ResizeParams {
  int32_t align_corners;
  int32_t half_pixel_centers;
};

}  // namespace forge::rt
