#include "builder/audit/bytes.h"

#include <charconv>
#include <string>

#include "support/error.h"

namespace forge::builder {

uint64_t Bytes::number(uint64_t offset, int width) const {
  const std::string_view field = text(offset, width);
  uint64_t value = 0;
  for (int at = width - 1; at >= 0; --at) value = value << 8 | static_cast<uint8_t>(field[at]);
  return value;
}

std::string_view Bytes::text(uint64_t offset, uint64_t size) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    throw_malformed("it is truncated, or has a bad offset");
  }
  return bytes_.substr(offset, size);
}

std::string_view Bytes::c_string(uint64_t offset) const {
  const std::string_view rest = from(offset).bytes_;
  const size_t end = rest.find('\0');
  if (end == std::string_view::npos) throw_malformed("a name in it is unterminated");
  return rest.substr(0, end);
}

std::string_view Bytes::padded_string(uint64_t offset, uint64_t size) const {
  const std::string_view field = text(offset, size);
  return field.substr(0, field.find('\0'));
}

uint64_t Bytes::decimal(uint64_t offset, uint64_t size) const {
  const std::string_view field = padded_string(offset, size);
  const std::string_view digits = field.substr(0, field.find_last_not_of(' ') + 1);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    throw_malformed("a field in it is not a decimal number");
  }
  return value;
}

uint64_t take_uleb128(Bytes& bytes) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const uint8_t byte = bytes.u8(0);
    bytes = bytes.from(1);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  throw_malformed("a number in it is too long");
}

void throw_malformed(std::string_view reason) {
  throw Error(Fault::model, std::string(reason));
}

}  // namespace forge::builder
