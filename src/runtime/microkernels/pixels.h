#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

namespace forge::rt {

// From a pixel's three bytes to the model's channels.
struct PixelTransform {
  // If so, the bytes are first converted to RGB by (bytes - yuv_zero) * yuv_to_rgb, and clamped.
  bool is_yuv;
  float yuv_zero[3];
  float yuv_to_rgb[3][3];
  // After the blend, each channel is (pixel * mix - mean) * scale.
  int channels;
  float mix[3][3];
  float mean[3];
  float scale[3];
};

// Some pixels of one row of the input tensor.
struct PixelBlock {
  static constexpr int kPixels = 64;

  // The picture's pixels around each: upper left, upper right, lower left and lower right. A word
  // holds the three bytes, the first one lowest.
  uint32_t corners[4][kPixels];
  float across[kPixels];  // the weight of the right ones
  float down;             // the weight of the lower ones
  float channels[3][kPixels];
};

// Sets all of the block's channels.
FORGE_MICROKERNEL(blend_pixels, (avx512, avx2), const PixelTransform& transform, PixelBlock& block)

}  // namespace forge::rt
