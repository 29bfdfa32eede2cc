#pragma once

#include <limits>

#include "runtime/kernels/integer/fixed_point.h"

// The transcendental functions of integer models. A model's results depend on their last bits, so
// the approximations, their constants and the order of their steps are all part of the format.
// Qm.n is a signed number with m integer bits and n fractional ones.
namespace forge::rt {

// Of a number that is not zero.
inline int leading_zeros(uint32_t x) {
  int count = 0;
  for (int step = 16; step > 0; step /= 2) {
    if (x >> (32 - step) != 0) continue;
    x <<= step;
    count += step;
  }
  return count;
}

// Arithmetic on int16 or int32, in any Q format. Sums wrap.
template <typename T>
struct FixedPoint {
  static constexpr int kFractionBits = std::numeric_limits<T>::digits;  // with no integer bits
  static constexpr T kOne = std::numeric_limits<T>::max();

  static T wrap(int64_t x) { return static_cast<T>(wrap_to_int32(x)); }
  static T saturate(int64_t x) {
    return static_cast<T>(clamp_integer(x, std::numeric_limits<T>::min(), kOne));
  }
  // From the same number in 32 bits.
  static T constant(int32_t x) { return wrap(rounding_shift_right(x, 31 - kFractionBits)); }

  static T add(T a, T b) { return wrap(int64_t{a} + b); }
  static T subtract(T a, T b) { return wrap(int64_t{a} - b); }
  // The product has the integer bits of both.
  static T multiply(T a, T b) {
    return saturate((int64_t{a} * b + (1 << (kFractionBits - 1))) >> kFractionBits);
  }
  // x * 2^exponent, which rounds or saturates.
  static T shift(T x, int exponent) {
    if (exponent < 0) return wrap(rounding_shift_right(x, -exponent));
    return saturate(x * (int64_t{1} << exponent));
  }
  static T average(T a, T b) {
    const int64_t sum = int64_t{a} + b;
    return wrap((sum + (sum < 0 ? -1 : 1)) / 2);
  }

  // For an x from -1/4 to 0: Taylor's series around -1/8, to the fourth power.
  static T exp_near_zero(T x) {
    const T at_center = constant(1895147668);
    const T third = constant(715827883);
    const T d = add(x, 1 << (kFractionBits - 3));
    const T square = multiply(d, d);
    const T higher = add(shift(multiply(square, square), -2), multiply(square, d));
    const T series = add(d, shift(add(multiply(higher, third), square), -1));
    const int64_t sum = int64_t{at_center} + multiply(at_center, series);
    return sizeof(T) == 2 ? saturate(sum) : wrap(sum);
  }

  // For an x of at most 0, with at most 7 integer bits. The result has none.
  static T exp(T x, int integer_bits) {
    // exp(-1/4), exp(-1/2) and so on, to exp(-16).
    constexpr int32_t kFactors[] = {1672461947, 1302514674, 790015084, 290630308,
                                    39332535,   720401,     242};
    if (x == 0) return kOne;
    const int fraction_bits = kFractionBits - integer_bits;
    if (integer_bits > 5 && x < -(32 << fraction_bits)) return 0;
    const int32_t quarter = 1 << (fraction_bits - 2);
    const T rest = wrap((x & (quarter - 1)) - quarter);
    const int32_t quarters = subtract(rest, x) >> (fraction_bits - 2);
    T result = exp_near_zero(shift(rest, integer_bits));
    for (int bit = 0; bit < integer_bits + 2 && bit < 7; ++bit) {
      if ((quarters >> bit & 1) != 0) result = multiply(result, constant(kFactors[bit]));
    }
    return result;
  }

  // 2 / (1 + x) with 2 integer bits, for an x from 0 to 1: three steps of Newton's method, from
  // the line 48/17 - 32/17 d.
  static T two_over_one_plus(T x) {
    const T one = 1 << (kFractionBits - 2);
    const T divisor = average(x, kOne);
    T estimate = add(constant(1515870810), multiply(divisor, constant(-1010580540)));
    for (int step = 0; step < 3; ++step) {
      const T error = subtract(one, multiply(divisor, estimate));
      estimate = add(estimate, shift(multiply(estimate, error), 2));
    }
    return estimate;
  }

  static T one_over_one_plus(T x) { return shift(two_over_one_plus(x), 1); }

  static T sigmoid(T x, int integer_bits) {
    if (x == 0) return 1 << (kFractionBits - 1);
    const T upper = one_over_one_plus(exp(x > 0 ? subtract(0, x) : x, integer_bits));
    return x > 0 ? upper : subtract(kOne, upper);
  }

  // For an x with at most 6 integer bits.
  static T tanh(T x, int integer_bits) {
    if (x == 0) return 0;
    const T power = exp(x > 0 ? subtract(0, x) : x, integer_bits + 1);
    const T magnitude = shift(subtract(two_over_one_plus(power), 1 << (kFractionBits - 2)), 2);
    return x > 0 ? magnitude : subtract(0, magnitude);
  }
};

using Fixed16 = FixedPoint<int16_t>;
using Fixed32 = FixedPoint<int32_t>;

// Of a positive x with that many integer bits.
inline Multiplier fixed_reciprocal(int32_t x, int integer_bits) {
  const auto bits = static_cast<uint32_t>(x);
  const int zeros = leading_zeros(bits);
  const auto fraction = static_cast<int32_t>(bits << zeros & INT32_MAX);
  return {Fixed32::one_over_one_plus(fraction), zeros - integer_bits};
}

// Of an integer, which counts as 1 if it is less: five steps of Newton's method, in Q3.28.
inline Multiplier fixed_inverse_sqrt(int32_t x) {
  using F = Fixed32;
  if (x <= 1) return {INT32_MAX, 0};
  int exponent = -11;
  for (; x >= 1 << 29; x /= 4) --exponent;
  for (; x < 1 << 27; x *= 4) ++exponent;
  const int32_t half = F::shift(x >> 1, -1);
  int32_t estimate = 1 << 28;
  for (int step = 0; step < 5; ++step) {
    const int32_t cube = F::shift(F::multiply(F::multiply(estimate, estimate), estimate), 6);
    estimate = F::shift(F::subtract(F::multiply(3 << 27, estimate), F::multiply(half, cube)), 3);
  }
  const int32_t significand = F::multiply(estimate, 1518500250);  // the root of 1/2
  if (exponent <= 0) return {significand, exponent};
  return {F::shift(significand, exponent), 0};
}

// From Q12.19, at least 1, to Q5.26. It splits x into a power of the root of 2 and a rest near the
// fourth root of 1/2, whose logarithm is a rational function.
inline int32_t fixed_log(int32_t x) {
  using F = Fixed32;
  constexpr int32_t kRootOfHalf = 1518500250;
  constexpr int32_t kFourthRootOfHalf = 1805811301;
  constexpr int32_t kLogOfTwo = 1488522236;
  constexpr int kOneInQ6 = 1 << 25;

  const int zeros = leading_zeros(static_cast<uint32_t>(x));
  const int lowered_zeros = leading_zeros(static_cast<uint32_t>(F::multiply(x, kRootOfHalf)));
  const int32_t rests[] = {F::shift(F::multiply(F::shift(x, zeros - 1), kRootOfHalf), 1),
                           F::shift(x, lowered_zeros - 1)};
  const int32_t powers[] = {(12 - zeros) * kOneInQ6 + kOneInQ6 / 4,
                            (13 - lowered_zeros) * kOneInQ6 - kOneInQ6 / 4};
  const int32_t rest = rests[0] < rests[1] ? rests[0] : rests[1];
  const int32_t power = powers[0] > powers[1] ? powers[0] : powers[1];

  const int32_t middle = F::average(rest, kFourthRootOfHalf);
  const int32_t d = F::wrap(2 * (int64_t{rest} - kFourthRootOfHalf));
  const int32_t square = F::multiply(d, d);
  const int32_t numerator =
      F::add(F::multiply(d, rest), F::multiply(F::multiply(d, square), 117049297));
  const int32_t slope = F::add(F::add(1057819769, d), F::multiply(127690142, square));
  const int32_t inverse =
      F::one_over_one_plus(F::add(F::multiply(middle, slope), F::multiply(638450708, d)));
  return F::shift(
      F::add(F::multiply(power, kLogOfTwo), F::multiply(F::shift(numerator, -6), inverse)), 1);
}

}  // namespace forge::rt
