#pragma once

// Turns one row of a compact panel into packets of floats.

#include <cstring>

#include "runtime/microkernels/compact_panels.h"
#include "runtime/microkernels/panel_vectors.h"

namespace forge::rt::FORGE_ISA {

struct PanelRow {
  Packet at[kPanelVectors];
};

FORGE_INLINE PanelRow load_panel_row(const void* from) {
  float lanes[kPanel];
  std::memcpy(lanes, from, sizeof lanes);
  PanelRow row;
  FORGE_UNROLL
  for (int v = 0; v < kPanelVectors; ++v) row.at[v] = load(lanes + v * kLanes);
  return row;
}

// For each lane, the float whose bits are bits_of(its 16 bits). Compilers vectorise the loop.
template <typename BitsOf>
FORGE_INLINE PanelRow row_from_shorts(const uint8_t* from, BitsOf bits_of) {
  uint16_t shorts[kPanel];
  std::memcpy(shorts, from, sizeof shorts);
  uint32_t bits[kPanel];
  for (int i = 0; i < kPanel; ++i) bits[i] = bits_of(uint32_t{shorts[i]});
  return load_panel_row(bits);
}

// widen_int4<0> gives the low bits of each byte, and widen_int4<1> the high ones.
#if defined(EIGEN_VECTORIZE_AVX512)

FORGE_INLINE __m512i extend_bytes(const uint8_t* from) {
  return _mm512_cvtepi8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}
FORGE_INLINE PanelRow widen_int8(const uint8_t* from) {
  return {{_mm512_cvtepi32_ps(extend_bytes(from))}};
}
// A permutation looks at just the low four bits of each index.
template <int Half>
FORGE_INLINE PanelRow widen_int4(const uint8_t* from) {
  const __m512 numbers = _mm512_setr_ps(0, 1, 2, 3, 4, 5, 6, 7, -8, -7, -6, -5, -4, -3, -2, -1);
  const __m512i bytes = extend_bytes(from);
  return {{_mm512_permutexvar_ps(Half == 0 ? bytes : _mm512_srli_epi32(bytes, 4), numbers)}};
}

#elif defined(EIGEN_VECTORIZE_AVX2)

FORGE_INLINE __m256i extend_bytes(const uint8_t* from) {
  return _mm256_cvtepi8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from)));
}
FORGE_INLINE PanelRow widen_int8(const uint8_t* from) {
  return {{_mm256_cvtepi32_ps(extend_bytes(from)), _mm256_cvtepi32_ps(extend_bytes(from + 8))}};
}
template <int Half>
FORGE_INLINE PanelRow widen_int4(const uint8_t* from) {
  const auto widen = [](__m256i bytes) {
    return _mm256_cvtepi32_ps(Half == 0 ? _mm256_srai_epi32(_mm256_slli_epi32(bytes, 28), 28)
                                        : _mm256_srai_epi32(bytes, 4));
  };
  return {{widen(extend_bytes(from)), widen(extend_bytes(from + 8))}};
}

#elif defined(EIGEN_VECTORIZE_NEON)

FORGE_INLINE PanelRow widen_bytes(int8x16_t bytes) {
  const int16x8_t low = vmovl_s8(vget_low_s8(bytes));
  const int16x8_t high = vmovl_s8(vget_high_s8(bytes));
  const auto widen = [](int16x4_t shorts) { return vcvtq_f32_s32(vmovl_s16(shorts)); };
  return {{widen(vget_low_s16(low)), widen(vget_high_s16(low)), widen(vget_low_s16(high)),
           widen(vget_high_s16(high))}};
}
FORGE_INLINE PanelRow widen_int8(const uint8_t* from) {
  return widen_bytes(vreinterpretq_s8_u8(vld1q_u8(from)));
}
template <int Half>
FORGE_INLINE PanelRow widen_int4(const uint8_t* from) {
  const int8x16_t bytes = vreinterpretq_s8_u8(vld1q_u8(from));
  return widen_bytes(vshrq_n_s8(Half == 0 ? vshlq_n_s8(bytes, 4) : bytes, 4));
}

#else

// The signed number in the `Bits` bits of each byte from bit `First` on.
template <int First, int Bits>
FORGE_INLINE PanelRow widen_bits(const uint8_t* from) {
  float lanes[kPanel];
  for (int i = 0; i < kPanel; ++i) {
    const auto top = static_cast<int32_t>(uint32_t{from[i]} << (32 - First - Bits));
    lanes[i] = static_cast<float>(top >> (32 - Bits));
  }
  return load_panel_row(lanes);
}
FORGE_INLINE PanelRow widen_int8(const uint8_t* from) {
  return widen_bits<0, 8>(from);
}
template <int Half>
FORGE_INLINE PanelRow widen_int4(const uint8_t* from) {
  return widen_bits<4 * Half, 4>(from);
}

#endif

#if defined(EIGEN_VECTORIZE_AVX512)

FORGE_INLINE PanelRow widen_fp16(const uint8_t* from) {
  return {{_mm512_cvtph_ps(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from)))}};
}

#elif defined(EIGEN_VECTORIZE_AVX2)

FORGE_INLINE PanelRow widen_fp16(const uint8_t* from) {
  PanelRow row;
  FORGE_UNROLL
  for (int v = 0; v < kPanelVectors; ++v) {
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from) + v);
#ifdef __GNUC__
    // CpuFeatures::avx2 includes F16C, but a profile's flags for it need not.
    __asm__("vcvtph2ps %1, %0" : "=x"(row.at[v]) : "x"(halves));
#else
    row.at[v] = _mm256_cvtph_ps(halves);
#endif
  }
  return row;
}

#elif defined(__aarch64__)

FORGE_INLINE PanelRow widen_fp16(const uint8_t* from) {
  const float16x8_t low = vreinterpretq_f16_u8(vld1q_u8(from));
  const float16x8_t high = vreinterpretq_f16_u8(vld1q_u8(from + 16));
  return {{vcvt_f32_f16(vget_low_f16(low)), vcvt_high_f32_f16(low),
           vcvt_f32_f16(vget_low_f16(high)), vcvt_high_f32_f16(high)}};
}

#else

// Taken for a normal number, a denormal x reads as n = 2^-15 + x / 2. So x is 2n - 2^-14, which is
// less than n for denormals alone. No step makes a denormal float32, which a run would flush.
FORGE_INLINE PanelRow widen_fp16(const uint8_t* from) {
  PanelRow row = row_from_shorts(
      from, [](uint32_t half) { return ((half & 0x7fff) << 13) + ((127U - 15) << 23); });
  const PanelRow signs =
      row_from_shorts(from, [](uint32_t half) { return (half & 0x8000) << 16 | 127U << 23; });
  FORGE_UNROLL
  for (int v = 0; v < kPanelVectors; ++v) {
    const Packet normal = row.at[v];
    const Packet denormal = psub(padd(normal, normal), splat(0x1p-14F));
    row.at[v] = pmul(Eigen::internal::pmin(normal, denormal), signs.at[v]);
  }
  return row;
}

#endif

// How an encoding's rows lie: kRows of the matrix in each kBytes.
template <Encoding Kind>
struct Codes {
  static constexpr int kRows = Kind == Encoding::int4 ? 2 : 1;
  static constexpr int kBytes = Kind == Encoding::fp16 ? 2 * kPanel : kPanel;

  template <int Row>
  static FORGE_INLINE PanelRow widen(const uint8_t* from) {
    if constexpr (Kind == Encoding::fp16) return widen_fp16(from);
    if constexpr (Kind == Encoding::int8) return widen_int8(from);
    if constexpr (Kind == Encoding::int4) return widen_int4<Row>(from);
  }
};

// Those of the group that starts at `head`.
FORGE_INLINE PanelRow group_scales(const CompactMatrix& matrix, const uint8_t* head) {
  if (matrix.format.has_short_scales == 0) return load_panel_row(head);
  return row_from_shorts(head, [](uint32_t scale) { return scale << 16; });
}

FORGE_INLINE PanelRow group_zero_points(const CompactMatrix& matrix, const uint8_t* head) {
  static constexpr uint8_t kZeros[kPanel] = {};
  return widen_int8(matrix.format.has_zero_points != 0 ? head + matrix.scale_bytes : kZeros);
}

}  // namespace forge::rt::FORGE_ISA
