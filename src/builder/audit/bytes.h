#pragma once

#include <cstdint>
#include <string_view>

namespace forge::builder {

// Part of a little-endian file. A read outside the part throws an Error.
class Bytes {
 public:
  explicit Bytes(std::string_view bytes) : bytes_(bytes) {}

  uint64_t size() const { return bytes_.size(); }
  Bytes part(uint64_t offset, uint64_t size) const { return Bytes(text(offset, size)); }
  Bytes from(uint64_t offset) const { return part(offset, size() - offset); }

  uint64_t number(uint64_t offset, int width) const;
  uint8_t u8(uint64_t offset) const { return number(offset, 1); }
  uint16_t u16(uint64_t offset) const { return number(offset, 2); }
  uint32_t u32(uint64_t offset) const { return number(offset, 4); }
  uint64_t u64(uint64_t offset) const { return number(offset, 8); }

  std::string_view text(uint64_t offset, uint64_t size) const;
  // Text that ends at a zero byte.
  std::string_view c_string(uint64_t offset) const;
  // Text in a field of `size` bytes, padded with zeros.
  std::string_view padded_string(uint64_t offset, uint64_t size) const;
  // Decimal digits in a field of `size` bytes, padded with spaces or zeros.
  uint64_t decimal(uint64_t offset, uint64_t size) const;

 private:
  std::string_view bytes_;
};

// Reads an unsigned LEB128 number from the front, and moves past it.
uint64_t take_uleb128(Bytes& bytes);

[[noreturn]] void throw_malformed(std::string_view reason);

}  // namespace forge::builder
