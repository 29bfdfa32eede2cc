// Kernels that change, cut or measure each string, and need no table.
#include "runtime/kernels/common/broadcast.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/text/characters.h"
#include "runtime/kernels/text/collect.h"

namespace forge::rt {
namespace {

Status ascii_case(Context& c) {
  const bool upper = c.params<CaseParams>().upper != 0;
  return edit_strings(c, [&](StringView text, StringBuilder& edited) {
    if (char* next = edited.extend(text.size)) {
      for (const char byte : text) *next++ = upper ? ascii_upper(byte) : ascii_lower(byte);
    }
    return Status::ok;
  });
}

Status string_strip(Context& c) {
  return edit_strings(c, [](StringView text, StringBuilder& edited) {
    edited.append(without_outer_spaces(text));
    return Status::ok;
  });
}

Status string_length(Context& c) {
  const bool counts_characters = c.params<TextUnitParams>().counts_characters != 0;
  const Strings input(c.input(0));
  for (Dim i = 0; i < input.count(); ++i) {
    auto length = static_cast<int32_t>(input[i].size);
    if (counts_characters) {
      for (const char byte : input[i]) length -= is_continuation(byte) ? 1 : 0;
    }
    c.output(0).as<int32_t>()[i] = length;
  }
  return Status::ok;
}

// Each of these is false if `position` lies outside the text. A negative one counts from the end.

bool cut_bytes(StringView& text, Dim position, Dim length) {
  const auto size = static_cast<Dim>(text.size);
  if (position < -size || position > size) return false;
  const Dim start = position < 0 ? position + size : position;
  text = between(text, start, length < 0 || length > size - start ? size : start + length);
  return true;
}

// Moves `at` by that many characters, and is false if the text ends first.
bool skip_characters(StringView text, Dim count, size_t& at) {
  for (; count > 0 && at < text.size; --count) {
    for (++at; at < text.size && is_continuation(text[at]);) ++at;
  }
  for (; count < 0 && at > 0; ++count) {
    for (--at; at > 0 && is_continuation(text[at]);) --at;
  }
  return count == 0;
}

bool cut_characters(StringView& text, Dim position, Dim length) {
  size_t start = position < 0 ? text.size : 0;
  if (!skip_characters(text, position, start) || (position < 0 && length < 0)) return false;
  size_t end = start;
  if (length > 0) skip_characters(text, length, end);
  text = between(text, start, end);
  return true;
}

// Which element of `part` broadcasts to element `at` of `whole`.
Dim broadcast_source(const Shape& part, const Shape& whole, Dim at) {
  if (part.rank == 0) return 0;
  if (part == whole) return at;
  Dim source = 0;
  Dim stride = 1;
  for (int back = 1; back <= part.rank; ++back) {
    const Dim size = whole[whole.rank - back];
    if (part[part.rank - back] != 1) source += at % size * stride;
    stride *= part[part.rank - back];
    at /= size;
  }
  return source;
}

// Substr(strings, positions, lengths)
Status substr(Context& c) {
  const bool counts_characters = c.params<TextUnitParams>().counts_characters != 0;
  const Shape& shape = c.output(0).shape;
  const Strings input(c.input(0));
  StringBuilder parts(c);
  for (Dim at = 0, count = shape.count(); at < count && parts.status() == Status::ok; ++at) {
    StringView text = input[broadcast_source(c.input(0).shape, shape, at)];
    const Dim place = broadcast_source(c.input(1).shape, shape, at);
    const Dim position = c.input(1).index(place);
    const Dim length = c.input(2).index(place);
    if (!(counts_characters ? cut_characters(text, position, length)
                            : cut_bytes(text, position, length))) {
      return c.fail("position {} is outside string {}", {position, at});
    }
    parts.add(text);
  }
  return parts.finish(0);
}

}  // namespace

Status substr_shape(Context& c) {
  FORGE_TRY(require_shape(c, c.input(2), c.input(1).shape, "the lengths"));
  c.output(0).shape = c.input(0).shape;
  if (broadcast_into(c.output(0).shape, c.input(1).shape)) return Status::ok;
  return c.fail("strings of shape {} and positions of shape {} do not broadcast",
                {c.input(0).shape, c.input(1).shape});
}

FORGE_STRING_KERNEL(AsciiCase, (any), ascii_case)
FORGE_STRING_KERNEL(StringStrip, (any), string_strip)
FORGE_KERNEL(StringLength, (any), string_length)
FORGE_STRING_KERNEL(Substr, (any), substr)

}  // namespace forge::rt
