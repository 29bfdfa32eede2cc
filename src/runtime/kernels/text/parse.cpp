// StringToNumber, which takes what Abseil's SimpleAtoi and SimpleAtod take.
#include <limits>

#include "runtime/kernel.h"
#include "runtime/kernels/text/characters.h"
#include "runtime/kernels/text/decimal.h"

namespace forge::rt {
namespace {

// Reads a string from its start. Letters may be in either case.
class NumberReader {
 public:
  explicit NumberReader(StringView text) : text_(without_outer_spaces(text)) {}

  bool is_done() const { return at_ == text_.size; }

  bool take(const char* word) {
    size_t end = at_;
    for (; *word != '\0'; ++word, ++end) {
      if (end == text_.size || ascii_lower(text_[end]) != *word) return false;
    }
    at_ = end;
    return true;
  }

  // Takes any sign.
  bool is_negative() { return !take("+") && take("-"); }

  // Negative if no digit is next. The base is at most 36.
  int take_digit(int base) {
    const char byte = is_done() ? '\0' : ascii_lower(text_[at_]);
    int digit = base;
    if (is_ascii_digit(byte)) digit = byte - '0';
    if (byte >= 'a' && byte <= 'z') digit = byte - 'a' + 10;
    if (digit >= base) return -1;
    ++at_;
    return digit;
  }

  // Calls add(digit, is_fraction) for each, and is false if there is none.
  template <typename Add>
  bool take_mantissa(int base, const Add& add) {
    bool has_digits = false;
    for (bool is_fraction = false;; is_fraction = true) {
      for (int digit = take_digit(base); digit >= 0; digit = take_digit(base)) {
        add(digit, is_fraction);
        has_digits = true;
      }
      if (is_fraction || !take(".")) return has_digits;
    }
  }

  // Adds any exponent that follows that letter. False if it has no digits.
  bool take_exponent(const char* letter, int64_t& exponent) {
    constexpr int64_t kBeyondAnyString = int64_t{1} << 40;
    if (!take(letter)) return true;
    const int sign = is_negative() ? -1 : 1;
    int64_t value = take_digit(10);
    if (value < 0) return false;
    for (int digit = take_digit(10); digit >= 0; digit = take_digit(10)) {
      if (value < kBeyondAnyString) value = value * 10 + digit;
    }
    exponent += sign * value;
    return true;
  }

 private:
  StringView text_;
  size_t at_ = 0;
};

bool read_decimal(NumberReader& reader, Decimal& number) {
  int64_t exponent = 0;
  const auto add = [&](int digit, bool is_fraction) { number.push(digit, is_fraction); };
  if (!reader.take_mantissa(10, add) || !reader.take_exponent("e", exponent)) return false;
  number.multiply_by_power_of_ten(exponent);
  return true;
}

bool read_hexadecimal(NumberReader& reader, Decimal& number) {
  constexpr int64_t kBeyondFloat64 = 1200;
  uint64_t mantissa = 0;
  int64_t exponent = 0;
  const auto add = [&](int digit, bool is_fraction) {
    // Of the digits that do not fit, rounding needs to know only whether all are zero.
    const bool fits = mantissa >> 60 == 0;
    mantissa = fits ? mantissa << 4 | digit : mantissa | (digit != 0 ? 1 : 0);
    exponent += (fits ? 0 : 4) - (is_fraction ? 4 : 0);
  };
  if (!reader.take_mantissa(16, add) || !reader.take_exponent("p", exponent)) return false;
  if (exponent > kBeyondFloat64) exponent = kBeyondFloat64;
  if (exponent < -kBeyondFloat64) exponent = -kBeyondFloat64;
  number = {mantissa, static_cast<int>(exponent)};
  return true;
}

// Most numbers are a few digits, with perhaps a minus sign and a point.
struct PlainNumber {
  bool is_negative = false;
  uint64_t digits = 0;
  int places = -1;  // after the point, if there is one

  bool read(StringView text) {
    constexpr size_t kMaxDigits = 19;
    is_negative = text.size != 0 && text[0] == '-';
    size_t count = 0;
    for (size_t at = is_negative ? 1 : 0; at < text.size; ++at) {
      if (is_ascii_digit(text[at]) && ++count <= kMaxDigits) {
        digits = digits * 10 + static_cast<uint64_t>(text[at] - '0');
      } else if (text[at] == '.' && places < 0) {
        places = static_cast<int>(text.size - at - 1);
      } else {
        return false;
      }
    }
    return count != 0;
  }
};

bool parse_float(StringView text, FloatFormat format, uint64_t& bits) {
  if (PlainNumber plain; plain.read(text)) {
    bits = format.nearest(plain.digits, plain.places < 0 ? 0 : plain.places);
    bits |= plain.is_negative ? format.sign() : 0;
    return true;
  }
  NumberReader reader(text);
  bits = reader.is_negative() ? format.sign() : 0;
  if (reader.take("infinity") || reader.take("inf")) {
    bits |= format.infinity();
  } else if (reader.take("nan")) {
    bits |= format.infinity() | uint64_t{1} << (format.fraction_bits - 1);
    if (reader.take("(")) {
      while (!reader.take(")")) {
        if (reader.take_digit(36) < 0 && !reader.take("_")) return false;
      }
    }
  } else {
    Decimal number;
    if (!(reader.take("0x") ? read_hexadecimal : read_decimal)(reader, number)) return false;
    bits |= format.nearest(number);
  }
  return reader.is_done();
}

bool parse_integer(StringView text, bool is_signed, uint64_t highest, uint64_t& bits) {
  if (PlainNumber plain; plain.read(text) && plain.places < 0 && plain.digits <= highest) {
    bits = plain.is_negative ? 0 - plain.digits : plain.digits;
    return is_signed || !plain.is_negative;
  }
  NumberReader reader(text);
  const bool is_negative = reader.is_negative();
  if (reader.is_done() || (is_negative && !is_signed)) return false;
  const uint64_t limit = is_negative ? highest + 1 : highest;
  for (bits = 0; !reader.is_done();) {
    const int digit = reader.take_digit(10);
    if (digit < 0 || bits > (limit - digit) / 10) return false;
    bits = bits * 10 + digit;
  }
  if (is_negative) bits = 0 - bits;
  return true;
}

template <typename T>
Status string_to_number(Context& c) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  const Strings input(c.input(0));
  for (Dim i = 0; i < input.count(); ++i) {
    uint64_t bits = 0;
    bool is_number = false;
    if constexpr (std::is_floating_point_v<T>) {
      is_number = parse_float(input[i], kFloatFormat<T>, bits);
    } else {
      is_number = parse_integer(input[i], std::is_signed_v<T>, std::numeric_limits<T>::max(), bits);
    }
    if (!is_number) return c.fail("string {} is not a number of type {}", {i, c.output(0).dtype});
    c.output(0).as<Bits>()[i] = static_cast<Bits>(bits);
  }
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(StringToNumber, (f32, f64, i32, i64, u32, u64), string_to_number<T>)

}  // namespace forge::rt
