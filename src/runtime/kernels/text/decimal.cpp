#include "runtime/kernels/text/decimal.h"

namespace forge::rt {

Decimal::Decimal(uint64_t mantissa, int exponent) {
  for (uint64_t rest = mantissa; rest != 0; rest /= 10) ++count_;
  point_ = count_;
  for (int i = count_ - 1; i >= 0; --i, mantissa /= 10) digits_[i] = mantissa % 10;
  multiply_by_power_of_two(exponent);
}

void Decimal::push(int digit, bool is_fraction) {
  if (count_ == 0 && digit == 0) {
    point_ -= is_fraction ? 1 : 0;
    return;
  }
  append(digit);
  point_ += is_fraction ? 0 : 1;
}

void Decimal::append(int digit) {
  if (count_ < kMaxDigits) {
    digits_[count_++] = static_cast<uint8_t>(digit);
  } else if (digit != 0) {
    has_lost_digits_ = true;
  }
}

void Decimal::trim() {
  for (; count_ > kMaxDigits; --count_) has_lost_digits_ |= digits_[count_ - 1] != 0;
  while (count_ > 0 && digits_[count_ - 1] == 0) --count_;
}

void Decimal::multiply_by_power_of_two(int exponent) {
  // So that ten times the factor fits 32 bits.
  constexpr int kMaxStep = 28;
  for (int left = exponent < 0 ? -exponent : exponent; left > 0 && count_ > 0; left -= kMaxStep) {
    const int step = left < kMaxStep ? left : kMaxStep;
    exponent > 0 ? multiply(step) : divide(step);
    trim();
  }
  trim();
}

void Decimal::multiply(int bits) {
  uint32_t carry = 0;
  for (int i = count_ - 1; i >= 0; --i) {
    carry += uint32_t{digits_[i]} << bits;
    digits_[i] = carry % 10;
    carry /= 10;
  }
  int added = 0;
  for (uint32_t rest = carry; rest != 0; rest /= 10) ++added;
  std::memmove(digits_ + added, digits_, count_);
  for (int i = added - 1; i >= 0; --i, carry /= 10) digits_[i] = carry % 10;
  count_ += added;
  point_ += added;
}

// Long division in place, as no digit is written before it has been read.
void Decimal::divide(int bits) {
  const int dividend_digits = count_;
  count_ = 0;
  uint32_t remainder = 0;
  for (int read = 0; read < dividend_digits || remainder != 0; ++read) {
    remainder = remainder * 10 + (read < dividend_digits ? digits_[read] : 0);
    const auto quotient = static_cast<int>(remainder >> bits);
    remainder &= (1U << bits) - 1;
    if (count_ == 0 && quotient == 0) {
      --point_;
    } else {
      append(quotient);
    }
  }
}

void Decimal::round_to(int64_t digits) {
  trim();
  if (digits >= count_) return;
  const bool is_tie = digit(digits) == 5 && digits + 1 == count_ && !has_lost_digits_;
  const bool goes_up = is_tie ? digit(digits - 1) % 2 == 1 : digit(digits) >= 5;
  count_ = digits < 0 ? 0 : static_cast<int>(digits);
  if (!goes_up) return trim();
  while (count_ > 0 && digits_[count_ - 1] == 9) --count_;
  if (count_ == 0) {
    digits_[count_++] = 0;
    ++point_;
  }
  ++digits_[count_ - 1];
}

Decimal FloatFormat::to_decimal(uint64_t bits) const {
  // A denormal has the exponent of the smallest normal number, but no leading bit.
  const uint64_t biased = bits >> fraction_bits;
  const uint64_t steps = biased == 0 ? 0 : biased - 1;
  return {bits - (steps << fraction_bits), lowest_exponent() + static_cast<int>(steps)};
}

uint64_t FloatFormat::nearest(Decimal number) const {
  constexpr int kBeyondFloat64 = 330;
  if (number.is_zero() || number.point() < -kBeyondFloat64) return 0;
  if (number.point() > kBeyondFloat64) return infinity();

  // The value is number * 2^exponent throughout. First the number is brought into [0.5, 1).
  int exponent = 0;
  const auto scale = [&](int64_t power) {
    number.multiply_by_power_of_two(static_cast<int>(power));
    exponent -= static_cast<int>(power);
  };
  while (number.point() > 0) scale(-3 * number.point());
  while (number.point() < 0) scale(-3 * number.point());
  while (number.digit(0) < 5) scale(1);

  const int above_lowest = exponent - lowest_exponent();
  scale(above_lowest < fraction_bits + 1 ? above_lowest : fraction_bits + 1);
  const int steps = exponent - lowest_exponent();
  if (steps >= 1 << exponent_bits) return infinity();
  number.round_to(number.point());
  uint64_t mantissa = 0;
  for (int place = 0; place < number.point(); ++place) {
    mantissa = mantissa * 10 + number.digit(place);
  }
  // The leading bit carries into the exponent.
  const uint64_t bits = (static_cast<uint64_t>(steps) << fraction_bits) + mantissa;
  return bits < infinity() ? bits : infinity();
}

uint64_t FloatFormat::nearest(uint64_t digits, int places) const {
  if (digits == 0) return 0;
  uint64_t divisor = 1;  // below 2^45
  for (int i = 0; i < places; ++i) divisor *= 5;

  // Long division, until the quotient has a bit more than the float. The value is then about
  // quotient * 2^exponent.
  uint64_t quotient = digits / divisor;
  uint64_t remainder = digits % divisor;
  int exponent = -places;
  while (quotient >> (fraction_bits + 1) == 0) {
    const int step = quotient >> 45 == 0 ? 19 : 11;
    quotient = quotient << step | (remainder << step) / divisor;
    remainder = (remainder << step) % divisor;
    exponent -= step;
  }
  int spare_bits = 0;  // below the one that decides the rounding
  for (int step = 32; step > 0; step /= 2) {
    spare_bits += quotient >> (fraction_bits + 1) >> spare_bits >> step != 0 ? step : 0;
  }
  const uint64_t kept = quotient >> spare_bits;
  const bool is_exact = remainder == 0 && kept << spare_bits == quotient;
  const bool goes_up = (kept & 1) != 0 && (!is_exact || (kept & 2) != 0);
  const auto steps = static_cast<uint64_t>(exponent + spare_bits + 1 - lowest_exponent());
  // The leading bit carries into the exponent.
  return (steps << fraction_bits) + kept / 2 + (goes_up ? 1 : 0);
}

}  // namespace forge::rt
