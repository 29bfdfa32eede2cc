// Between strings and code points, with ICU's handling of what is ill-formed.
#include "runtime/kernels/common/row_splits.h"
#include "runtime/kernels/text/characters.h"
#include "runtime/kernels/text/collect.h"

namespace forge::rt {
namespace {

using Encoding = UnicodeParams::Encoding;
using Errors = UnicodeParams::Errors;

constexpr int32_t kByteOrderMark = 0xfeff;

bool is_high_surrogate(int32_t code) {
  return code >= 0xd800 && code < 0xdc00;
}

bool is_low_surrogate(int32_t code) {
  return code >= 0xdc00 && code < 0xe000;
}

int32_t join_surrogates(int32_t high, int32_t low) {
  return 0x10000 + ((high - 0xd800) << 10 | (low - 0xdc00));
}

// A unit that the text's end cuts short is invalid.
int32_t read_unit(StringView text, size_t bytes, bool is_little_endian, size_t& at) {
  if (text.size - at < bytes) {
    at = text.size;
    return kInvalidCharacter;
  }
  uint32_t unit = 0;
  for (size_t i = 0; i < bytes; ++i) {
    unit = unit << 8 | byte_at(text, at + (is_little_endian ? bytes - 1 - i : i));
  }
  at += bytes;
  return unit <= kMaxCodePoint ? static_cast<int32_t>(unit) : kInvalidCharacter;
}

int32_t read_utf16(StringView text, bool is_little_endian, size_t& at) {
  const int32_t first = read_unit(text, 2, is_little_endian, at);
  if (!is_high_surrogate(first)) return is_low_surrogate(first) ? kInvalidCharacter : first;
  const int32_t second = read_unit(text, 2, is_little_endian, at);
  if (is_low_surrogate(second)) return join_surrogates(first, second);
  if (second != kInvalidCharacter) at -= 2;
  return kInvalidCharacter;
}

int32_t read_character(StringView text, Encoding encoding, size_t& at) {
  switch (encoding) {
    case Encoding::utf16be:
    case Encoding::utf16le:
      return read_utf16(text, encoding == Encoding::utf16le, at);
    case Encoding::utf32be:
    case Encoding::utf32le: {
      const int32_t code = read_unit(text, 4, encoding == Encoding::utf32le, at);
      return is_surrogate(code) ? kInvalidCharacter : code;
    }
    case Encoding::latin1:
      return byte_at(text, at++);
    case Encoding::ascii: {
      const uint8_t byte = byte_at(text, at++);
      return byte < 0x80 ? byte : kInvalidCharacter;
    }
    default:
      return read_utf8(text, at);
  }
}

// Settles the byte order, and moves past its mark.
Encoding read_byte_order(StringView text, Encoding encoding, size_t& at) {
  if (encoding != Encoding::utf16 && encoding != Encoding::utf32) return encoding;
  const Encoding big = encoding == Encoding::utf16 ? Encoding::utf16be : Encoding::utf32be;
  const Encoding little = encoding == Encoding::utf16 ? Encoding::utf16le : Encoding::utf32le;
  for (const Encoding order : {big, little}) {
    if (read_character(text, order, at) == kByteOrderMark) return order;
    at = 0;
  }
  return big;
}

// UnicodeDecode(strings) gives the splits, the code points, and the byte at which each starts.
Status unicode_decode(Context& c) {
  using Controls = UnicodeParams::Controls;
  const auto params = c.params<UnicodeParams>();
  const Strings input(c.input(0));
  IntList splits(c);
  IntList codes(c);
  IntList starts(c);
  splits.push(0);
  for (Dim i = 0; i < input.count(); ++i) {
    const StringView text = input[i];
    size_t at = 0;
    const Encoding encoding = read_byte_order(text, params.encoding, at);
    for (size_t start = 0; start < text.size; start = at) {
      // ICU reads a byte order mark that nothing follows as U+FFFF.
      const int32_t code = at < text.size ? read_character(text, encoding, at) : 0xffff;
      const bool is_replaced =
          code == kInvalidCharacter || (code < ' ' && params.controls != Controls::kept);
      if (is_replaced && params.errors == Errors::ignore) continue;
      if (is_replaced && params.errors == Errors::strict &&
          (code == kInvalidCharacter || params.controls == Controls::errors)) {
        return c.fail("string {} has an invalid character at byte {}", {i, start});
      }
      codes.push(is_replaced ? params.replacement : code);
      starts.push(start);
    }
    splits.push(codes.size());
  }
  FORGE_TRY(splits.finish(0));
  FORGE_TRY(codes.finish(1));
  return starts.finish(2);
}

void append_big_endian(int32_t unit, size_t bytes, StringBuilder& text) {
  while (bytes-- > 0) text.append(static_cast<char>(unit >> 8 * bytes));
}

// Only UTF-8 replaces a lone surrogate.
void append_character(int32_t code, Encoding encoding, StringBuilder& text) {
  if (encoding == Encoding::utf8) {
    char buffer[4];
    text.append(to_utf8(is_surrogate(code) ? kReplacementCharacter : code, buffer));
  } else if (encoding == Encoding::utf16be && code > 0xffff) {
    append_big_endian(0xd800 + ((code - 0x10000) >> 10), 2, text);
    append_big_endian(0xdc00 + (code & 0x3ff), 2, text);
  } else {
    append_big_endian(code, encoding == Encoding::utf16be ? 2 : 4, text);
  }
}

bool is_code_point(int32_t code) {
  return code >= 0 && code <= kMaxCodePoint;
}

bool is_character(int32_t code) {
  const bool is_noncharacter = (code >= 0xfdd0 && code <= 0xfdef) || (code & 0xfffe) == 0xfffe;
  return is_code_point(code) && !is_surrogate(code) && !is_noncharacter;
}

// UnicodeEncode(code points, splits). Errors::ignore drops only what is no code point at all, and
// two surrogates that it lets through may make one character.
Status unicode_encode(Context& c) {
  const auto params = c.params<UnicodeParams>();
  const Tensor& splits = c.input(1);
  FORGE_TRY(check_row_splits(c, splits, c.input(0).count(), RowsHold::all));
  StringBuilder encoded(c);
  for (Dim row = 0; row + 1 < splits.count(); ++row) {
    int32_t held = kInvalidCharacter;
    for (Dim at = splits.index(row), end = splits.index(row + 1); at < end; ++at) {
      int32_t code = c.input(0).as<int32_t>()[at];
      if (!is_character(code) && params.errors != Errors::ignore) {
        if (params.errors == Errors::strict) return c.fail("{} is no Unicode character", {code});
        code = params.replacement;
      }
      if (!is_code_point(code)) continue;
      if (is_high_surrogate(held) && is_low_surrogate(code)) {
        code = join_surrogates(held, code);
      } else if (held != kInvalidCharacter) {
        append_character(held, params.encoding, encoded);
      }
      held = code;
    }
    if (held != kInvalidCharacter) append_character(held, params.encoding, encoded);
    encoded.end_string();
  }
  return encoded.finish(0);
}

}  // namespace

Status unicode_encode_shape(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 1, "the code points"));
  FORGE_TRY(c.require_rank(c.input(1), 1, "the row splits"));
  const Dim splits = c.input(1).shape[0];
  if (splits == 0) return c.fail("the row splits are empty");
  c.output(0).shape = {is_known(splits) ? splits - 1 : kFreeDim};
  return Status::ok;
}

FORGE_KERNEL(UnicodeDecode, (any), unicode_decode)
FORGE_STRING_KERNEL(UnicodeEncode, (any), unicode_encode)

}  // namespace forge::rt
