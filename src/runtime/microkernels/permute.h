#pragma once

#include <cstdint>

#include "runtime/microkernels/simd.h"

// permute() gives each lane the one that its index names. A lane whose index is out of range
// gets a value of no meaning. kPermutes tells whether that is quick enough to use.
namespace forge::rt::FORGE_ISA {

#if defined(EIGEN_VECTORIZE_AVX512)
constexpr bool kPermutes = true;
using LaneIndices = __m512i;

FORGE_INLINE LaneIndices load_indices(const int32_t* from) {
  return _mm512_loadu_si512(from);
}
FORGE_INLINE LaneIndices add_to_indices(LaneIndices indices, int32_t offset) {
  return _mm512_add_epi32(indices, _mm512_set1_epi32(offset));
}
FORGE_INLINE Packet permute(Packet x, LaneIndices indices) {
  return _mm512_permutexvar_ps(indices, x);
}
#elif defined(EIGEN_VECTORIZE_AVX2)
constexpr bool kPermutes = true;
using LaneIndices = __m256i;

FORGE_INLINE LaneIndices load_indices(const int32_t* from) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
}
FORGE_INLINE LaneIndices add_to_indices(LaneIndices indices, int32_t offset) {
  return _mm256_add_epi32(indices, _mm256_set1_epi32(offset));
}
FORGE_INLINE Packet permute(Packet x, LaneIndices indices) {
  return _mm256_permutevar8x32_ps(x, indices);
}
#elif defined(EIGEN_VECTORIZE_NEON) && EIGEN_ARCH_ARM64
constexpr bool kPermutes = true;
// Each byte of a lane names a byte.
using LaneIndices = uint32x4_t;
constexpr uint32_t kNextLane = 0x04040404;

FORGE_INLINE LaneIndices load_indices(const int32_t* from) {
  return vmlaq_n_u32(vdupq_n_u32(0x03020100), vreinterpretq_u32_s32(vld1q_s32(from)), kNextLane);
}
FORGE_INLINE LaneIndices add_to_indices(LaneIndices indices, int32_t offset) {
  return vaddq_u32(indices, vdupq_n_u32(static_cast<uint32_t>(offset) * kNextLane));
}
FORGE_INLINE Packet permute(Packet x, LaneIndices indices) {
  return vreinterpretq_f32_u8(vqtbl1q_u8(vreinterpretq_u8_f32(x), vreinterpretq_u8_u32(indices)));
}
#else
constexpr bool kPermutes = kLanes > 4;
struct LaneIndices {
  const int32_t* from;
  int32_t offset;
};

FORGE_INLINE LaneIndices load_indices(const int32_t* from) {
  return {from, 0};
}
FORGE_INLINE LaneIndices add_to_indices(LaneIndices indices, int32_t offset) {
  return {indices.from, indices.offset + offset};
}
FORGE_INLINE Packet permute(Packet x, LaneIndices indices) {
  float lanes[kLanes];
  float picked[kLanes];
  store(lanes, x);
  for (int i = 0; i < kLanes; ++i) {
    picked[i] = lanes[(indices.from[i] + indices.offset) & (kLanes - 1)];
  }
  return load(picked);
}
#endif

}  // namespace forge::rt::FORGE_ISA
