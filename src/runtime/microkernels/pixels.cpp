#include "runtime/microkernels/pixels.h"

#include "runtime/microkernels/simd.h"

namespace forge::rt::FORGE_ISA {
namespace {

constexpr int kBlockPixels = PixelBlock::kPixels;
using Planes = float[3][kBlockPixels];

void unpack(const uint32_t* words, Planes& planes) {
  for (int i = 0; i < kBlockPixels; ++i) {
    const auto word = static_cast<int32_t>(words[i]);
    planes[0][i] = static_cast<float>(word & 0xff);
    planes[1][i] = static_cast<float>(word >> 8 & 0xff);
    planes[2][i] = static_cast<float>(word >> 16 & 0xff);
  }
}

FORGE_INLINE Packet dot3(const Packet* pixel, const float* weights) {
  return pmadd(pixel[2], splat(weights[2]),
               pmadd(pixel[1], splat(weights[1]), pmul(pixel[0], splat(weights[0]))));
}

void convert_to_rgb(const PixelTransform& transform, Planes& planes) {
  for (int i = 0; i < kBlockPixels; i += kLanes) {
    Packet yuv[3];
    FORGE_UNROLL
    for (int k = 0; k < 3; ++k) yuv[k] = psub(load(planes[k] + i), splat(transform.yuv_zero[k]));
    FORGE_UNROLL
    for (int k = 0; k < 3; ++k) {
      store(planes[k] + i, clamp(dot3(yuv, transform.yuv_to_rgb[k]), splat(0), splat(255)));
    }
  }
}

FORGE_INLINE Packet lerp(Packet low, Packet high, Packet weight) {
  return pmadd(psub(high, low), weight, low);
}

}  // namespace

void blend_pixels(const PixelTransform& transform, PixelBlock& block) {
  Planes corners[4];
  FORGE_NO_UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    unpack(block.corners[corner], corners[corner]);
    if (transform.is_yuv) convert_to_rgb(transform, corners[corner]);
  }
  for (int i = 0; i < kBlockPixels; i += kLanes) {
    const Packet across = load(block.across + i);
    Packet pixel[3];
    FORGE_UNROLL
    for (int k = 0; k < 3; ++k) {
      pixel[k] =
          lerp(lerp(load(corners[0][k] + i), load(corners[1][k] + i), across),
               lerp(load(corners[2][k] + i), load(corners[3][k] + i), across), splat(block.down));
    }
    for (int k = 0; k < transform.channels; ++k) {
      const Packet centred = psub(dot3(pixel, transform.mix[k]), splat(transform.mean[k]));
      store(block.channels[k] + i, pmul(centred, splat(transform.scale[k])));
    }
  }
}

}  // namespace forge::rt::FORGE_ISA
