#include "runtime/microkernels/integer/float64_scaling.h"

#include "runtime/microkernels/integer/int_simd.h"

namespace forge::rt::FORGE_ISA {
namespace {

#ifdef FORGE_NEON_64
FORGE_INLINE Bytes scale_in_float64(const int32_t* sums, const double* scales,
                                    const OutputRange& range) {
  const auto two = [&](int i) {
    const float64x2_t x = vcvtq_f64_s64(vmovl_s32(vld1_s32(sums + i)));
    return vcvtaq_s64_f64(vmulq_f64(x, vld1q_f64(scales + i)));
  };
  const auto four = [&](int i) { return vqmovn_high_s64(vqmovn_s64(two(i)), two(i + 2)); };
  const int16x8_t zero_point = vdupq_n_s16(static_cast<int16_t>(range.zero_point));
  const auto eight = [&](int i) {
    return vqaddq_s16(vqmovn_high_s32(vqmovn_s32(four(i)), four(i + 4)), zero_point);
  };
  const Bytes y = vqmovn_high_s16(vqmovn_s16(eight(0)), eight(8));
  return vminq_s8(vmaxq_s8(y, splat_bytes(static_cast<int8_t>(range.low))),
                  splat_bytes(static_cast<int8_t>(range.high)));
}
#elif defined(FORGE_ISA_avx2)
// Truncating twice the product gives all that the rounding needs: whether the fraction reaches a
// half. A product that is too low converts to the lowest int32.
FORGE_INLINE Bytes scale_in_float64(const int32_t* sums, const double* scales,
                                    const OutputRange& range) {
  const auto four = [&](int i) {
    const __m256d x = _mm256_cvtepi32_pd(load_bytes(reinterpret_cast<const int8_t*>(sums + i)));
    const __m256d product = _mm256_mul_pd(x, _mm256_loadu_pd(scales + i));
    return _mm256_cvttpd_epi32(
        _mm256_min_pd(_mm256_add_pd(product, product), _mm256_set1_pd(1024)));
  };
  const __m128i nudge = _mm_set1_epi16(static_cast<int16_t>(2 * range.zero_point + 1));
  const auto eight = [&](int i) {
    const __m128i halves = _mm_packs_epi32(four(i), four(i + 4));
    const __m128i away = _mm_adds_epi16(halves, _mm_srai_epi16(halves, 15));
    return _mm_srai_epi16(_mm_adds_epi16(away, nudge), 1);
  };
  const Bytes y = _mm_packs_epi16(eight(0), eight(8));
  return _mm_min_epi8(_mm_max_epi8(y, splat_bytes(static_cast<int8_t>(range.low))),
                      splat_bytes(static_cast<int8_t>(range.high)));
}
#else
// As for AVX2, but for the compiler to vectorise.
FORGE_INLINE Bytes scale_in_float64(const int32_t* sums, const double* scales,
                                    const OutputRange& range) {
  const double low = 2.0 * (range.low - range.zero_point);
  const double high = 2.0 * (range.high - range.zero_point);
  const int32_t zero_point = range.zero_point;
  int8_t y[kPanel];
  FORGE_NO_UNROLL
  for (int i = 0; i < kPanel; ++i) {
    const double twice = sums[i] * scales[i] * 2;
    const double raised = twice > low ? twice : low;
    const auto halves = static_cast<int32_t>(raised < high ? raised : high);
    y[i] = static_cast<int8_t>(((halves + 1 + (halves >> 31)) >> 1) + zero_point);
  }
  return load_bytes(y);
}
#endif

}  // namespace

void finish_in_float64(const QOutput& output, const TileSums& tile) {
  const double* scales = static_cast<const double*>(output.settings) + tile.column;
  const OutputRange range = output.range;
  const Dim columns = tile.columns;
  for (Dim row = 0; row < tile.rows; ++row) {
    int8_t* to = static_cast<int8_t*>(output.data) + (tile.row + row) * output.stride + tile.column;
    const int32_t* sums = tile.sums + row * kPanel;
    Dim n = 0;
    FORGE_NO_UNROLL
    for (; n + kPanel <= columns; n += kPanel) {
      store_bytes(to + n, scale_in_float64(sums + n, scales + n, range));
    }
    if (n == columns) continue;
    store_some_bytes(to + n, scale_in_float64(sums + n, scales + n, range), columns - n);
  }
}

}  // namespace forge::rt::FORGE_ISA
