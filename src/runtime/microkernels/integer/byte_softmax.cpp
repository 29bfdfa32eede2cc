#include "runtime/microkernels/integer/byte_softmax.h"

#include "runtime/microkernels/integer/fixed_width.h"

namespace forge::rt::FORGE_ISA {

void look_up_powers(const int8_t* __restrict in, Dim count, const int32_t* __restrict table,
                    int32_t* __restrict powers, int64_t& sum) {
  int8_t largest = INT8_MIN;
  for (Dim i = 0; i < count; ++i) largest = at_least(largest, in[i]);
  int64_t total = 0;
  for (Dim i = 0; i < count; ++i) {
    powers[i] = table[largest - in[i]];
    total += (static_cast<uint32_t>(powers[i]) + (1U << 11)) >> 12;
  }
  sum = total;
}

void scale_powers(const int32_t* powers, Dim count, int32_t significand, int32_t shift,
                  int8_t* out) {
  // For numbers that are not negative, both roundings are one addition.
  const uint64_t addend = (uint64_t{1} << 30) + (uint64_t{1} << (30 + shift));
  const auto factor = static_cast<uint32_t>(significand);
  fill_in_fixed_blocks<16, 1>(out, count, [=](Dim i) {
    const uint64_t product = uint64_t{static_cast<uint32_t>(powers[i])} * factor;
    const uint32_t steps = static_cast<uint32_t>((product + addend) >> 32) >> (shift - 1);
    return static_cast<int8_t>(static_cast<int32_t>(at_most(steps, 255U)) - 128);
  });
}

}  // namespace forge::rt::FORGE_ISA
