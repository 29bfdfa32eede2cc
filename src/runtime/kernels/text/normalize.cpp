// UnicodeNormalize(strings, decompositions, their strings, combining classes, compositions...) is
// the algorithm of Unicode's Annex 15. The tables decide the form, and the decompositions are
// complete. The compositions are sorted rows of two code points and the one that they make.
#include "runtime/kernels/text/ascii_map.h"
#include "runtime/kernels/text/characters.h"
#include "runtime/kernels/text/collect.h"

namespace forge::rt {
namespace {

// Hangul's syllables are composed by rule, of a leading consonant, a vowel and perhaps a tail.
constexpr int32_t kFirstSyllable = 0xac00;
constexpr int32_t kFirstLead = 0x1100;
constexpr int32_t kFirstVowel = 0x1161;
constexpr int32_t kNoTail = 0x11a7;
constexpr int32_t kLeads = 19;
constexpr int32_t kVowels = 21;
constexpr int32_t kTails = 28;

bool is_among(int32_t code, int32_t first, int32_t count) {
  return code >= first && code < first + count;
}

bool is_syllable(int32_t code) {
  return is_among(code, kFirstSyllable, kLeads * kVowels * kTails);
}

class Normalizer {
 public:
  explicit Normalizer(Context& c)
      : c_(c),
        keeps_invalid_bytes_(c.params<NormalizeParams>().keeps_invalid_bytes != 0),
        ascii_(c.input(1), Strings(c.input(2))),
        codes_(c),
        marks_(c) {}

  // An ASCII character is a starter that joins nothing before it. So each one begins a part that is
  // normalized on its own, and most such parts are just that character.
  Status normalize(StringView text, StringBuilder& result) {
    for (size_t at = 0; at < text.size;) {
      size_t start = ascii_.end_of_run(text, at);
      if (start > at && start < text.size) --start;
      ascii_.append(between(text, at, start), result);
      if (start == text.size) break;
      for (at = start + 1; at < text.size && byte_at(text, at) >= 0x80;) ++at;
      FORGE_TRY(normalize_part(between(text, start, at), result));
    }
    return Status::ok;
  }

 private:
  Status normalize_part(StringView text, StringBuilder& result) {
    codes_.truncate(0);
    decompose(text);
    FORGE_TRY(marks_.status());
    if (c_.input_count() > 4) compose();
    for (Dim i = 0; i < codes_.size(); ++i) {
      char buffer[4];
      if (codes_[i] < 0) {
        result.append(static_cast<char>(-codes_[i]));
      } else {
        result.append(to_utf8(codes_[i], buffer));
      }
    }
    return codes_.status();
  }

  // Not above 0 for a starter.
  int32_t class_of(int32_t code) const {
    constexpr int32_t kFirstMark = 0x300;
    return code < kFirstMark ? -1 : find_code_point(c_.input(3), code);
  }

  void decompose(StringView text) {
    for (size_t at = 0; at < text.size;) {
      size_t start = at;
      const int32_t code = read_utf8(text, at);
      if (code == kInvalidCharacter && keeps_invalid_bytes_) {
        for (; start < at; ++start) add(-byte_at(text, start));
      } else if (is_syllable(code)) {
        const int32_t number = code - kFirstSyllable;
        add(kFirstLead + number / (kVowels * kTails));
        add(kFirstVowel + number / kTails % kVowels);
        if (number % kTails != 0) add(kNoTail + number % kTails);
      } else if (const int32_t place = find_code_point(c_.input(1), code); place >= 0) {
        const StringView parts = Strings(c_.input(2))[place];
        for (size_t part = 0; part < parts.size;) add(read_utf8(parts, part));
      } else {
        add(code == kInvalidCharacter ? kReplacementCharacter : code);
      }
    }
    add_marks();
  }

  void add(int32_t code) {
    if (class_of(code) > 0) return marks_.push(code);
    add_marks();
    codes_.push(code);
  }

  // Sorts them by class, with a pass for each. There are few classes, but may be many marks.
  void add_marks() {
    while (marks_.size() > 0) {
      int32_t lowest = INT32_MAX;
      for (Dim i = 0; i < marks_.size(); ++i) {
        if (const int32_t found = class_of(marks_[i]); found < lowest) lowest = found;
      }
      Dim left = 0;
      for (Dim i = 0; i < marks_.size(); ++i) {
        if (class_of(marks_[i]) == lowest) {
          codes_.push(marks_[i]);
        } else {
          marks_[left++] = marks_[i];
        }
      }
      marks_.truncate(left);
    }
  }

  // Negative if the two make none.
  int32_t composite(int32_t first, int32_t second) const {
    if (is_among(first, kFirstLead, kLeads) && is_among(second, kFirstVowel, kVowels)) {
      return kFirstSyllable + ((first - kFirstLead) * kVowels + second - kFirstVowel) * kTails;
    }
    if (is_syllable(first) && (first - kFirstSyllable) % kTails == 0 &&
        is_among(second, kNoTail + 1, kTails - 1)) {
      return first + second - kNoTail;
    }
    const auto* rows = c_.input(4).as<int32_t>();
    for (Dim low = 0, high = c_.input(4).count() / 3; low < high;) {
      const Dim middle = low + (high - low) / 2;
      const int32_t* row = rows + 3 * middle;
      if (row[0] == first && row[1] == second) return row[2];
      if (row[0] < first || (row[0] == first && row[1] < second)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return -1;
  }

  void compose() {
    Dim kept = 0;
    Dim starter = -1;
    for (Dim i = 0; i < codes_.size(); ++i) {
      const int32_t code = codes_[i];
      const bool reaches_starter =
          starter >= 0 && (starter == kept - 1 || class_of(codes_[kept - 1]) < class_of(code));
      if (const int32_t both = reaches_starter ? composite(codes_[starter], code) : -1; both >= 0) {
        codes_[starter] = both;
        continue;
      }
      if (class_of(code) <= 0) starter = kept;
      codes_[kept++] = code;
    }
    codes_.truncate(kept);
  }

  Context& c_;
  bool keeps_invalid_bytes_;
  AsciiMap ascii_;
  IntList codes_;  // an invalid byte is negated
  IntList marks_;  // since the last starter
};

Status unicode_normalize(Context& c) {
  Normalizer normalizer(c);
  return edit_strings(c, [&](StringView text, StringBuilder& result) {
    return normalizer.normalize(text, result);
  });
}

}  // namespace

FORGE_STRING_KERNEL(UnicodeNormalize, (any), unicode_normalize)

}  // namespace forge::rt
