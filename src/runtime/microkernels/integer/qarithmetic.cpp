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

}  // namespace

// A factor has 30 bits, so it is two int16 digits of 15, and each takes a dot product.
void scaled_sum_rows(const BroadcastRows& piece) {
  constexpr int kDigitBits = 15;
  const auto params = *static_cast<const ScaledSumParams*>(piece.settings);
  const auto high_digit = [](int32_t x) { return static_cast<int16_t>(x >> kDigitBits); };
  const auto low_digit = [](int32_t x) {
    return static_cast<int16_t>(x & ((1 << kDigitBits) - 1));
  };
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

}  // namespace forge::rt::FORGE_ISA
