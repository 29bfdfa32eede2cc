#include "runtime/kernels/text/characters.h"

namespace forge::rt {
namespace {

// Of the sequence that starts with that byte, which is not ASCII. 0 if none does.
size_t sequence_length(uint8_t first) {
  if (first < 0xc2 || first > 0xf4) return 0;
  if (first < 0xe0) return 2;
  return first < 0xf0 ? 3 : 4;
}

// The second byte tells an overlong sequence, a surrogate and a code point that is too high.
bool may_follow(uint8_t first, uint8_t second) {
  if (first == 0xe0) return second >= 0xa0;
  if (first == 0xed) return second < 0xa0;
  if (first == 0xf0) return second >= 0x90;
  return first != 0xf4 || second < 0x90;
}

}  // namespace

StringView without_outer_spaces(StringView text) {
  size_t start = 0;
  size_t end = text.size;
  while (start < end && is_ascii_space(text[start])) ++start;
  while (start < end && is_ascii_space(text[end - 1])) --end;
  return between(text, start, end);
}

StringView up_to_zero_byte(StringView text) {
  size_t end = 0;
  while (end < text.size && text[end] != '\0') ++end;
  return between(text, 0, end);
}

int32_t read_utf8(StringView text, size_t& at) {
  if (at + 1 < text.size && !may_follow(byte_at(text, at), byte_at(text, at + 1))) {
    ++at;
    return kInvalidCharacter;
  }
  return read_lenient_utf8(text, at);
}

int32_t read_lenient_utf8(StringView text, size_t& at) {
  const uint8_t first = byte_at(text, at++);
  if (first < 0x80) return first;
  const size_t length = sequence_length(first);
  if (length == 0) return kInvalidCharacter;
  int32_t code = first & (0x7f >> length);
  for (size_t i = 1; i < length; ++i) {
    if (at == text.size || !is_continuation(text[at])) return kInvalidCharacter;
    code = code << 6 | (byte_at(text, at++) & 0x3f);
  }
  const bool is_overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return is_overlong || code > kMaxCodePoint ? kMaxCodePoint + 1 : code;
}

StringView to_utf8(int32_t code, char (&buffer)[4]) {
  auto bits = static_cast<uint32_t>(code);
  size_t length = 1;
  for (const uint32_t limit : {0x80U, 0x800U, 0x10000U}) length += bits >= limit ? 1 : 0;
  for (size_t i = length - 1; i > 0; --i, bits >>= 6) {
    buffer[i] = static_cast<char>(0x80 | (bits & 0x3f));
  }
  buffer[0] = static_cast<char>(length == 1 ? bits : (0xff00U >> length) | bits);
  return {buffer, length};
}

int32_t find_code_point(const Tensor& table, int32_t code) {
  const auto* range = table.as<CodePointRange>();
  size_t count = table.bytes / sizeof(CodePointRange);
  if (count == 0) return -1;
  // The last range that does not start after it, or else the first. A branch would go astray.
  for (; count > 1; count -= count / 2) range += range[count / 2].first <= code ? count / 2 : 0;
  return code >= range->first && code <= range->last ? range->value : -1;
}

}  // namespace forge::rt
