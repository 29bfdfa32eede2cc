#include "runtime/microkernels/integer/byte_affine.h"

#include "runtime/microkernels/integer/fixed_width.h"

namespace forge::rt::FORGE_ISA {
namespace {

// From 2^23 on, a float32 has no fraction, so adding this rounds with ties to even.
constexpr int32_t kNoFraction = 3 << 22;

inline float real_of_byte(int8_t x, AffineInput input) {
  return static_cast<float>(x - input.zero_point) * input.scale;
}

// Sets out[i] to real(i), quantized.
template <typename Real>
inline void fill_with_quantized(int8_t* out, Dim count, AffineOutput output, const Real& real) {
  const auto low = static_cast<float>(output.low - output.zero_point);
  const auto high = static_cast<float>(output.high - output.zero_point);
  fill_in_fixed_blocks<32, 1>(out, count, [=](Dim i) {
    const float raised = real(i) / output.scale + kNoFraction;
    const float clamped = at_most(at_least(raised, low + kNoFraction), high + kNoFraction);
    return static_cast<int8_t>(static_cast<int32_t>(clamped) + (output.zero_point - kNoFraction));
  });
}

#if defined(__aarch64__) && defined(__GNUC__)
// A division takes as long as twenty multiplications here. One correction of the product with the
// reciprocal gives the very same float, unless something overflows or underflows.
inline void quantize_by_reciprocal(const float* in, int8_t* out, Dim count, AffineOutput output) {
  const float scale = output.scale;
  const float reciprocal = 1 / scale;
  const float low = static_cast<float>(output.low - output.zero_point) * scale;
  const float high = static_cast<float>(output.high - output.zero_point) * scale;
  fill_in_fixed_blocks<32, 1>(out, count, [=](Dim i) {
    const float x = __builtin_fminf(at_least(in[i], low), high);
    const float rough = x * reciprocal;
    const float steps = __builtin_fmaf(__builtin_fmaf(-rough, scale, x), reciprocal, rough);
    // The sum's low bits are the integer.
    return static_cast<int8_t>(__builtin_bit_cast(int32_t, steps + kNoFraction) +
                               output.zero_point);
  });
}
#endif

// `combine` must be commutative.
template <typename Combine>
inline void combine_affine_rows(const BroadcastRows& piece, const Combine& combine) {
  const auto params = *static_cast<const QLinearPairParams*>(piece.settings);
  const int first = piece.in[0].step != 0 ? 0 : 1;
  const BroadcastRows::Operand left = piece.in[first];
  const BroadcastRows::Operand right = piece.in[1 - first];
  const AffineInput left_type = first == 0 ? params.a : params.b;
  const AffineInput right_type = first == 0 ? params.b : params.a;
  for (Dim row = 0; row < piece.rows; ++row) {
    const int8_t* a = static_cast<const int8_t*>(left.data) + row * left.row_step;
    const int8_t* b = static_cast<const int8_t*>(right.data) + row * right.row_step;
    int8_t* out = static_cast<int8_t*>(piece.out) + row * piece.length;
    if (right.step != 0) {
      fill_with_quantized(out, piece.length, params.output, [=](Dim i) {
        return combine(real_of_byte(a[i], left_type), real_of_byte(b[i], right_type));
      });
    } else {
      const float repeated = real_of_byte(*b, right_type);
      fill_with_quantized(out, piece.length, params.output,
                          [=](Dim i) { return combine(real_of_byte(a[i], left_type), repeated); });
    }
  }
}

}  // namespace

void affine_quantize_bytes(const float* in, int8_t* out, Dim count, const AffineOutput& output) {
#if defined(__aarch64__) && defined(__GNUC__)
  if (output.scale > 0x1p-40F && output.scale < 0x1p40F) {
    return quantize_by_reciprocal(in, out, count, output);
  }
#endif
  fill_with_quantized(out, count, output, [=](Dim i) { return in[i]; });
}

void add_dequantized_bytes(const int8_t* __restrict in, float* __restrict sums, Dim count,
                           const AffineInput& input) {
  const AffineInput type = input;  // a copy, which no store can change
  for (Dim i = 0; i < count; ++i) sums[i] += real_of_byte(in[i], type);
}

void quantize_means(const float* sums, int8_t* out, Dim count, float terms,
                    const QLinearPoolParams& params) {
  const AffineOutput output = params.output;
  const auto early = static_cast<float>(params.early_zero_point);
  fill_with_quantized(out, count,
                      {1, output.zero_point - params.early_zero_point, output.low, output.high},
                      [=](Dim i) { return sums[i] / terms / output.scale + early; });
}

void qlinear_add_rows(const BroadcastRows& piece) {
  combine_affine_rows(piece, [](float a, float b) { return a + b; });
}

void qlinear_mul_rows(const BroadcastRows& piece) {
  combine_affine_rows(piece, [](float a, float b) { return a * b; });
}

}  // namespace forge::rt::FORGE_ISA
