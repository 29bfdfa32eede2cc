// Base64 with the web-safe alphabet, which is the only one that TensorFlow has.
#include "runtime/kernels/text/characters.h"
#include "runtime/kernels/text/collect.h"

namespace forge::rt {
namespace {

constexpr char kBase64Digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

// By byte. It is negative for one that is no digit.
struct Base64Values {
  int8_t of[256] = {};

  constexpr Base64Values() {
    for (int8_t& value : of) value = -1;
    for (int8_t value = 0; value < 64; ++value)
      of[static_cast<uint8_t>(kBase64Digits[value])] = value;
  }
};
constexpr Base64Values kBase64Values;

// The first `count` of the four digits for 24 bits.
void write_digits(uint32_t bits, size_t count, char* to) {
  for (size_t i = 0; i < count; ++i) to[i] = kBase64Digits[bits >> (18 - 6 * i) & 63];
}

// The bits for `count` bytes, which are at most three, and for zeros after them.
uint32_t read_bytes(StringView bytes, size_t at, size_t count) {
  uint32_t bits = 0;
  for (size_t i = 0; i < count; ++i) bits |= uint32_t{byte_at(bytes, at + i)} << (16 - 8 * i);
  return bits;
}

Status encode_base64(Context& c) {
  const bool pads = c.params<Base64Params>().pads != 0;
  return edit_strings(c, [&](StringView bytes, StringBuilder& encoded) {
    const size_t rest = bytes.size % 3;
    char* next = encoded.extend(bytes.size / 3 * 4);
    if (next == nullptr) return Status::ok;
    for (size_t at = 0; at < bytes.size - rest; at += 3, next += 4) {
      write_digits(read_bytes(bytes, at, 3), 4, next);
    }
    if (rest == 0) return Status::ok;
    char last[4] = {'=', '=', '=', '='};
    write_digits(read_bytes(bytes, bytes.size - rest, rest), rest + 1, last);
    encoded.append({last, pads ? 4 : rest + 1});
    return Status::ok;
  });
}

// Makes `count` digits, which are at most four, one byte fewer. False if some are not digits.
bool decode_digits(StringView text, size_t at, size_t count, char* to) {
  uint32_t bits = 0;
  for (size_t i = 0; i < count; ++i) {
    bits |= static_cast<uint32_t>(int32_t{kBase64Values.of[byte_at(text, at + i)]}) << (18 - 6 * i);
  }
  for (size_t i = 0; i + 1 < count; ++i) to[i] = static_cast<char>(bits >> (16 - 8 * i));
  return bits >> 24 == 0;
}

// The padding may be left out.
Status decode_base64(Context& c) {
  return edit_strings(c, [&](StringView text, StringBuilder& decoded) {
    if (text.size > 0 && text.size % 4 == 0 && text[text.size - 1] == '=') {
      text.size -= text[text.size - 2] == '=' ? 2 : 1;
    }
    if (text.size % 4 == 1) return c.fail("base64 cannot be {} characters long", {text.size});
    char* next = decoded.extend(text.size / 4 * 3 + text.size % 4 * 3 / 4);
    if (next == nullptr) return Status::ok;
    size_t at = 0;
    for (; at + 4 <= text.size && decode_digits(text, at, 4, next); at += 4) next += 3;
    if (text.size - at < 4 && decode_digits(text, at, text.size - at, next)) return Status::ok;
    while (kBase64Values.of[byte_at(text, at)] >= 0) ++at;
    return c.fail("character {} is not web-safe base64, which has - and _ for + and /", {at});
  });
}

}  // namespace

FORGE_STRING_KERNEL(EncodeBase64, (any), encode_base64)
FORGE_STRING_KERNEL(DecodeBase64, (any), decode_base64)

}  // namespace forge::rt
