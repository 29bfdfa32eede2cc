#pragma once

#include "runtime/string_tensor.h"

// Exact conversion between floats and decimal digits, in integers alone. So neither the locale nor
// the processor's flushing of denormals can change a result.
namespace forge::rt {

// A number that is not negative: 0.DIGITS times ten to the power of point().
class Decimal {
 public:
  Decimal() = default;
  // mantissa * 2^exponent
  Decimal(uint64_t mantissa, int exponent);

  // Appends a digit, before the decimal point or after it.
  void push(int digit, bool is_fraction);
  void multiply_by_power_of_ten(int64_t exponent) { point_ += exponent; }
  void multiply_by_power_of_two(int exponent);
  // Keeps that many of the leading digits. A tie goes to the even one.
  void round_to(int64_t digits);

  bool is_zero() const { return count_ == 0; }
  int64_t point() const { return count_ == 0 ? 1 : point_; }
  // Up to the last that is not zero.
  int digit_count() const { return count_; }
  int digit(int64_t place) const { return place >= 0 && place < count_ ? digits_[place] : 0; }

 private:
  // More than any float64, or any point halfway between two, has.
  static constexpr int kMaxDigits = 800;

  void multiply(int bits);
  void divide(int bits);
  void append(int digit);
  void trim();

  uint8_t digits_[kMaxDigits + 10];  // with room for a product's carry
  int count_ = 0;
  int64_t point_ = 0;
  bool has_lost_digits_ = false;  // that were not zero
};

struct FloatFormat {
  int fraction_bits;
  int exponent_bits;

  int lowest_exponent() const { return 2 - (1 << (exponent_bits - 1)) - fraction_bits; }
  uint64_t sign() const { return uint64_t{1} << (fraction_bits + exponent_bits); }
  uint64_t infinity() const { return sign() - (uint64_t{1} << fraction_bits); }

  // These take and give the bits of a float that is not negative.
  Decimal to_decimal(uint64_t bits) const;
  uint64_t nearest(Decimal number) const;
  // To digits / 10^places, far sooner. There are at most 19 places.
  uint64_t nearest(uint64_t digits, int places) const;
};

template <typename T>
constexpr FloatFormat kFloatFormat = sizeof(T) == 4 ? FloatFormat{23, 8} : FloatFormat{52, 11};

}  // namespace forge::rt
