#include "runtime/microkernels/integer/qarithmetic.h"

#include "runtime/microkernels/integer/byte_rows.h"
#include "runtime/params/integer_params.h"

namespace forge::rt::FORGE_ISA {
namespace {

FORGE_INLINE void fill_panel(int32_t (&panel)[kPanel], int32_t value) {
  for (int32_t& column : panel) column = value;
}

#ifdef FORGE_DOTS_BY_LANE
FORGE_INLINE void multiply_centered(Bytes a, int8_t a_zero, Bytes b, int8_t b_zero,
                                    Ints (&products)[kPanelVectors]) {
  FORGE_UNROLL
  for (int half = 0; half < 2; ++half) {
    const int16x8_t x = vsubl_s8(half == 0 ? vget_low_s8(a) : vget_high_s8(a), vdup_n_s8(a_zero));
    const int16x8_t y = vsubl_s8(half == 0 ? vget_low_s8(b) : vget_high_s8(b), vdup_n_s8(b_zero));
    products[2 * half] = vmull_s16(vget_low_s16(x), vget_low_s16(y));
    products[2 * half + 1] = vmull_s16(vget_high_s16(x), vget_high_s16(y));
  }
}
#else
// As dot products of words whose second halves are zero.
FORGE_INLINE void multiply_centered(Bytes a, int8_t a_zero, Bytes b, int8_t b_zero,
                                    Ints (&products)[kPanelVectors]) {
  Ints others[kPanelVectors];
  interleave({a, splat_bytes(0)}, a_zero, 0, products);
  interleave({b, splat_bytes(0)}, b_zero, 0, others);
  FORGE_UNROLL
  for (int v = 0; v < kPanelVectors; ++v) products[v] = dot(splat_ints(0), products[v], others[v]);
}
#endif

#ifdef FORGE_NEON_64
FORGE_INLINE Bytes scale_in_float64(const int32_t* sums, const double* scales,
                                    const OutputRange& range) {
  const auto two = [&](int i) {
    const float64x2_t x = vcvtq_f64_s64(vmovl_s32(vld1_s32(sums + i)));
    return vqmovn_s64(vcvtaq_s64_f64(vmulq_f64(x, vld1q_f64(scales + i))));
  };
  const auto four = [&](int i) { return vqmovn_s32(vcombine_s32(two(i), two(i + 2))); };
  const int16x8_t zero_point = vdupq_n_s16(static_cast<int16_t>(range.zero_point));
  const auto eight = [&](int i) {
    return vqmovn_s16(vqaddq_s16(vcombine_s16(four(i), four(i + 4)), zero_point));
  };
  const Bytes y = vcombine_s8(eight(0), eight(8));
  return vminq_s8(vmaxq_s8(y, splat_bytes(static_cast<int8_t>(range.low))),
                  splat_bytes(static_cast<int8_t>(range.high)));
}
#else
// Written for the compiler to vectorise. Truncating twice the product gives all that the rounding
// needs: whether the fraction reaches a half.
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

// A factor has 30 bits, so it is two int16 digits of 15, and each takes a dot product.
void scaled_sum_rows(const BroadcastRows& piece) {
  constexpr int kDigitBits = 15;
  const auto params = *static_cast<const ScaledSumParams*>(piece.settings);
  const auto high_digit = [](int32_t x) { return static_cast<int16_t>(x >> kDigitBits); };
  const auto low_digit = [](int32_t x) { return static_cast<int16_t>(x & ((1 << kDigitBits) - 1)); };
  const Ints high = splat_word(high_digit(params.a_factor), high_digit(params.b_factor));
  const Ints low = splat_word(low_digit(params.a_factor), low_digit(params.b_factor));
  int32_t shifts[kPanel];
  fill_panel(shifts, params.shift - kDigitBits);
  const Narrower narrower(shifts, {params.zero_point, params.low, params.high});

  map_byte_rows(piece, [&](Bytes a, Bytes b) {
    Ints sums[kPanelVectors];
    interleave({a, b}, static_cast<int8_t>(params.a_zero_point),
               static_cast<int8_t>(params.b_zero_point), sums);
    FORGE_UNROLL
    for (Ints& sum : sums) {
      sum = dot(shift_ints_right<kDigitBits>(dot(splat_ints(0), sum, low)), sum, high);
    }
    return narrower.apply<true>(sums);
  });
}

void qmul_rows(const BroadcastRows& piece) {
  const auto params = *static_cast<const QMulParams*>(piece.settings);
  PanelScaling scaling;
  fill_panel(scaling.significands, params.multiplier.significand);
  fill_panel(scaling.right_shifts, -params.multiplier.exponent);
  const Requantizer requantizer(scaling,
                                {params.output.zero_point, params.output.low, params.output.high});

  map_byte_rows(piece, [&](Bytes a, Bytes b) {
    Ints products[kPanelVectors];
    multiply_centered(a, static_cast<int8_t>(params.a_zero_point), b,
                      static_cast<int8_t>(params.b_zero_point), products);
    return requantizer.apply<true>(products);
  });
}

void finish_in_float64(const QOutput& output, const TileSums& tile) {
  const double* scales = static_cast<const double*>(output.settings) + tile.column;
  for (Dim row = 0; row < tile.rows; ++row) {
    int8_t* to = static_cast<int8_t*>(output.data) + (tile.row + row) * output.stride + tile.column;
    const Bytes y = scale_in_float64(tile.sums + row * kPanel, scales, output.range);
    if (tile.columns == kPanel) {
      store_bytes(to, y);
    } else {
      store_some_bytes(to, y, tile.columns);
    }
  }
}

}  // namespace forge::rt::FORGE_ISA
