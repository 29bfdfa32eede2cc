#pragma once

#include "runtime/kernels/text/collect.h"
#include "runtime/params/text_params.h"

namespace forge::rt {

// Runs a compiled pattern, and finds the match that RE2 finds. It backtracks, but takes each choice
// at most once at each position, and remembers that from one search of a text to the next. So to
// find all the matches takes a time, and a number of bits, that is linear in the text.
class Matcher {
 public:
  explicit Matcher(Context& c) : c_(c), taken_(c), pending_(c) {}

  // Checks every instruction, so that no search can leave the pattern or go on for ever.
  Status load(const Tensor& pattern);
  int32_t groups() const { return header_.groups; }

  void set_text(StringView text);
  // Finds the first match from `from` on, which is not before the end of the last one found. To ^
  // and \b, the text starts at `text_start`.
  bool find(size_t from, size_t text_start = 0);
  bool matches_whole(StringView text);

  // Of the last match. A group that took no part in it is empty.
  size_t start(int32_t group = 0) const { return saved_[2 * group]; }
  size_t end(int32_t group = 0) const { return saved_[2 * group + 1]; }
  StringView group(int32_t number) const;

  // If this is not ok, then searches have failed that should not have.
  Status status() const;

 private:
  using Code = PatternInstruction::Code;

  bool is_sound(int32_t place) const;
  Status find_first_bytes();
  bool match_at(size_t start, bool must_end);
  bool follow(int32_t place, size_t at, bool must_end);
  bool take_character(const PatternInstruction& instruction, size_t& at) const;
  bool holds(Code assertion, size_t at) const;
  // Sets or clears the bit for a choice at a position, and gives what it was.
  bool mark(int32_t choice, size_t at, bool is_taken);

  Context& c_;
  PatternHeader header_ = {};
  const PatternInstruction* instructions_ = nullptr;
  const int32_t* ranges_ = nullptr;
  Dim range_count_ = 0;
  bool may_start_[256] = {};  // by a match's first byte

  StringView text_;
  size_t text_start_ = 0;
  IntList taken_;  // a bit for each choice at each position
  // Pairs: an instruction and the position to try it at, or ~slot and what to put back in saved_.
  IntList pending_;
  int32_t saved_[PatternInstruction::kSavedPositions] = {};
};

}  // namespace forge::rt
