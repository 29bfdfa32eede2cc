// Kernels that look each character up in a table of Unicode's.
#include "runtime/kernels/text/ascii_map.h"
#include "runtime/kernels/text/characters.h"
#include "runtime/kernels/text/collect.h"

namespace forge::rt {
namespace {

// UnicodeProperty(code points, table) gives each one's value, or -1.
Status unicode_property(Context& c) {
  for (Dim i = 0, count = c.input(0).count(); i < count; ++i) {
    c.output(0).as<int32_t>()[i] = find_code_point(c.input(1), c.input(0).as<int32_t>()[i]);
  }
  return Status::ok;
}

bool cased_letter_follows(StringView text, size_t at, const Tensor& kinds) {
  int32_t kind = kCaseIgnorable;
  while (at < text.size && kind == kCaseIgnorable) {
    kind = find_code_point(kinds, read_utf8(text, at));
  }
  return kind == kCased;
}

// Whether the last character that is not ignorable is cased, as a text is read.
class CaseContext {
 public:
  CaseContext(StringView text, const Tensor& kinds) : text_(text), kinds_(kinds) {}

  // Each call asks about a later place.
  bool cased_letter_precedes(size_t place) {
    while (at_ < place) {
      const int32_t kind = find_code_point(kinds_, read_utf8(text_, at_));
      if (kind != kCaseIgnorable) is_cased_ = kind == kCased;
    }
    return is_cased_;
  }

 private:
  StringView text_;
  const Tensor& kinds_;
  size_t at_ = 0;
  bool is_cased_ = false;
};

// UnicodeCase(strings, table, its strings, kinds...). Given the table of kinds, a capital sigma
// that ends a word becomes the final one.
Status unicode_case(Context& c) {
  constexpr int32_t kCapitalSigma = 0x3a3;
  constexpr int32_t kFinalSigma = 0x3c2;
  const Strings replacements(c.input(2));
  const AsciiMap ascii(c.input(1), replacements);
  const bool has_kinds = c.input_count() > 3;
  const Tensor& kinds = c.input(has_kinds ? 3 : 1);
  return edit_strings(c, [&](StringView whole, StringBuilder& edited) {
    const StringView text = up_to_zero_byte(whole);
    CaseContext context(text, kinds);
    for (size_t at = 0; at < text.size;) {
      const size_t start = ascii.end_of_run(text, at);
      ascii.append(between(text, at, start), edited);
      if (start == text.size) break;
      at = start;
      const int32_t code = read_utf8(text, at);
      char buffer[4];
      if (code == kCapitalSigma && has_kinds && context.cased_letter_precedes(start) &&
          !cased_letter_follows(text, at, kinds)) {
        edited.append(to_utf8(kFinalSigma, buffer));
      } else if (const int32_t place = find_code_point(c.input(1), code); place >= 0) {
        edited.append(replacements[place]);
      } else {
        edited.append(to_utf8(code == kInvalidCharacter ? kReplacementCharacter : code, buffer));
      }
    }
    return Status::ok;
  });
}

}  // namespace

FORGE_KERNEL(UnicodeProperty, (any), unicode_property)
FORGE_STRING_KERNEL(UnicodeCase, (any), unicode_case)

}  // namespace forge::rt
