#include "runtime/microkernels/integer/byte_prelu.h"

#include "runtime/microkernels/integer/fixed_width.h"

namespace forge::rt::FORGE_ISA {
namespace {

inline int32_t multiply_magnitude(uint16_t magnitude, uint32_t carry, SplitMultiplier by) {
  const uint32_t low = uint32_t{magnitude} * by.low + carry;
  return static_cast<int32_t>((uint32_t{magnitude} * by.high + (low >> 16) + by.addend) >>
                              by.shift);
}

inline int8_t prelu_byte(int8_t input, int8_t slope_input, const BytePRelu& prelu) {
  const auto x = static_cast<int16_t>(input - prelu.zero_point);
  const auto slope = static_cast<int16_t>(slope_input - prelu.slope_zero_point);
  const auto above = static_cast<uint16_t>(at_least<int16_t>(x, 0));
  const auto below = static_cast<uint16_t>((above - x) * (slope < 0 ? -slope : slope));
  // One of the two is zero.
  const int32_t positive = multiply_magnitude(above, 65536, prelu.positive);
  const int32_t other = multiply_magnitude(below, slope < 0 ? 65536 : 65535, prelu.negative);
  const int32_t sum = positive + (slope < 0 ? other : -other) + prelu.output_zero_point;
  return static_cast<int8_t>(at_most(at_least(sum, prelu.low), prelu.high));
}

}  // namespace

void prelu_bytes(const BroadcastRows& piece) {
  constexpr int kWidth = 32;
  const BytePRelu prelu = *static_cast<const BytePRelu*>(piece.settings);
  for (Dim row = 0; row < piece.rows; ++row) {
    // An operand that is one value along the row is read from copies of it.
    int8_t copies[2][kWidth];
    const int8_t* operands[2];
    for (int k = 0; k < 2; ++k) {
      operands[k] = static_cast<const int8_t*>(piece.in[k].data) + row * piece.in[k].row_step;
      if (piece.in[k].step != 0) continue;
      std::memset(copies[k], *operands[k], kWidth);
      operands[k] = copies[k];
    }
    int8_t* out = static_cast<int8_t*>(piece.out) + row * piece.length;
    for_each_fixed_block<kWidth, 1>(piece.length, [&](Dim first, auto width) {
      constexpr int kCount = decltype(width)::kValue;
      const int8_t* x = operands[0] + first * piece.in[0].step;
      const int8_t* slopes = operands[1] + first * piece.in[1].step;
      int8_t results[kCount];
      for (int i = 0; i < kCount; ++i) results[i] = prelu_byte(x[i], slopes[i], prelu);
      store_block(results, out + first);
    });
  }
}

}  // namespace forge::rt::FORGE_ISA
