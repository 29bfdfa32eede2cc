#include "runtime/kernels/text/matcher.h"

#include "runtime/kernels/text/characters.h"

namespace forge::rt {
namespace {

constexpr int32_t kUnsaved = -1;

bool is_word_byte(char byte) {
  return is_ascii_digit(byte) || byte == '_' || ascii_lower(byte) != ascii_upper(byte);
}

}  // namespace

Status Matcher::load(const Tensor& pattern) {
  if (pattern.bytes < sizeof header_) return c_.malformed();
  std::memcpy(&header_, pattern.data, sizeof header_);
  const size_t rest = pattern.bytes - sizeof header_;
  const int32_t count = header_.instructions;
  if (count <= 0 || static_cast<size_t>(count) > rest / sizeof *instructions_ ||
      header_.choices < 0 || header_.choices > count) {
    return c_.malformed();
  }
  instructions_ = reinterpret_cast<const PatternInstruction*>(pattern.as<PatternHeader>() + 1);
  ranges_ = reinterpret_cast<const int32_t*>(instructions_ + count);
  range_count_ = static_cast<Dim>((rest - count * sizeof *instructions_) / (2 * sizeof *ranges_));
  for (int32_t place = 0; place < count; ++place) {
    if (!is_sound(place)) return c_.malformed();
  }
  return instructions_[count - 1].code == Code::match ? find_first_bytes() : c_.malformed();
}

// Follows every way from the start to the first instruction that takes a character. Each byte that
// is not ASCII is taken to start one if any does.
Status Matcher::find_first_bytes() {
  const auto allow = [&](int32_t first, int32_t last) {
    for (int32_t byte = first < 0 ? 0 : first; byte <= last; ++byte) may_start_[byte] = true;
  };
  for (pending_.push(0); pending_.size() > 0 && status() == Status::ok;) {
    const int32_t place = pending_.pop();
    const auto [code, a, b, number] = instructions_[place];
    if (code == Code::match || code == Code::any_byte) {
      allow(0, 0xff);
    } else if (code == Code::character) {
      for (const int32_t* range = ranges_ + Dim{2} * a; range < ranges_ + Dim{2} * (a + b);
           range += 2) {
        allow(range[0] < 0x80 ? range[0] : 0x80, range[1] < 0x80 ? range[1] : 0xff);
        if (range[1] >= 0x80) break;
      }
    } else if (code != Code::choice) {
      pending_.push(code == Code::jump ? a : place + 1);
    } else if (!mark(number, 0, true)) {
      pending_.push(a);
      pending_.push(b);
    }
  }
  return status();
}

// Every loop passes a choice, which is taken only once at each position.
bool Matcher::is_sound(int32_t place) const {
  const auto [code, a, b, number] = instructions_[place];
  const auto is_below = [](int32_t value, Dim limit) { return value >= 0 && value < limit; };
  const int32_t count = header_.instructions;
  switch (code) {
    case Code::character:
      return is_below(a, range_count_ + 1) && is_below(b, range_count_ - a + 1);
    case Code::choice:
      return is_below(a, count) && is_below(b, count) && is_below(number, header_.choices);
    case Code::jump:
      return is_below(a, count) && (a > place || instructions_[a].code == Code::choice);
    case Code::save:
      return is_below(a, PatternInstruction::kSavedPositions);
    default:
      return true;
  }
}

void Matcher::set_text(StringView text) {
  text_ = text;
  taken_.truncate(0);
}

bool Matcher::find(size_t from, size_t text_start) {
  text_start_ = text_start;
  // The choices that led to the last match did not fail, and the last of them may lie here.
  for (int32_t choice = 0; choice < header_.choices; ++choice) mark(choice, from, false);
  for (size_t start = from; start <= text_.size && status() == Status::ok; ++start) {
    while (start < text_.size && !may_start_[byte_at(text_, start)]) ++start;
    if (match_at(start, false)) return true;
  }
  return false;
}

bool Matcher::matches_whole(StringView text) {
  set_text(text);
  text_start_ = 0;
  return match_at(0, true);
}

StringView Matcher::group(int32_t number) const {
  const int32_t first = saved_[2 * number];
  const int32_t last = saved_[2 * number + 1];
  return first == kUnsaved || last < first ? StringView() : between(text_, first, last);
}

Status Matcher::status() const {
  FORGE_TRY(taken_.status());
  return pending_.status();
}

bool Matcher::match_at(size_t start, bool must_end) {
  for (int32_t& position : saved_) position = kUnsaved;
  pending_.truncate(0);
  bool is_found = follow(0, start, must_end);
  while (!is_found && pending_.size() > 0 && status() == Status::ok) {
    const int32_t position = pending_.pop();
    const int32_t place = pending_.pop();
    if (place < 0) {
      saved_[~place] = position;
    } else {
      is_found = follow(place, position, must_end);
    }
  }
  saved_[0] = static_cast<int32_t>(start);
  return is_found;
}

// Takes the first way at each choice, until it matches or fails.
bool Matcher::follow(int32_t place, size_t at, bool must_end) {
  for (;;) {
    const PatternInstruction& instruction = instructions_[place++];
    switch (instruction.code) {
      case Code::match:
        saved_[1] = static_cast<int32_t>(at);
        return !must_end || at == text_.size;
      case Code::any_byte:
        if (at++ == text_.size) return false;
        break;
      case Code::character:
        if (!take_character(instruction, at)) return false;
        break;
      case Code::choice:
        if (mark(instruction.number, at, true)) return false;
        pending_.push(instruction.b);
        pending_.push(at);
        place = instruction.a;
        break;
      case Code::jump:
        place = instruction.a;
        break;
      case Code::save:
        pending_.push(~instruction.a);
        pending_.push(saved_[instruction.a]);
        saved_[instruction.a] = static_cast<int32_t>(at);
        break;
      default:
        if (!holds(instruction.code, at)) return false;
    }
  }
}

bool Matcher::take_character(const PatternInstruction& instruction, size_t& at) const {
  if (at == text_.size || instruction.b == 0) return false;
  const bool is_ascii = byte_at(text_, at) < 0x80;
  const int32_t code = is_ascii ? byte_at(text_, at++) : read_lenient_utf8(text_, at);
  // The first range that does not end before it, or else the last.
  const int32_t* range = ranges_ + Dim{2} * instruction.a;
  for (Dim count = instruction.b; count > 1;) {
    const Dim half = count / 2;
    const bool is_after = range[2 * half - 1] < code;
    if (is_after) range += 2 * half;
    count = is_after ? count - half : half;
  }
  // RE2 does not check a sequence closely if the class has everything but ASCII.
  if (code > kMaxCodePoint) return range[0] <= 0x80 && range[1] == kMaxCodePoint;
  return code >= range[0] && code <= range[1];
}

bool Matcher::holds(Code assertion, size_t at) const {
  const bool is_first = at == text_start_;
  const bool is_last = at == text_.size;
  switch (assertion) {
    case Code::text_start:
      return is_first;
    case Code::text_end:
      return is_last;
    case Code::line_start:
      return is_first || text_[at - 1] == '\n';
    case Code::line_end:
      return is_last || text_[at] == '\n';
    default:
      const bool word_ends = !is_first && is_word_byte(text_[at - 1]);
      const bool word_starts = !is_last && is_word_byte(text_[at]);
      return (word_ends != word_starts) == (assertion == Code::word_boundary);
  }
}

// With no memory for the bit, the choice counts as taken.
bool Matcher::mark(int32_t choice, size_t at, bool is_taken) {
  const uint64_t bit = uint64_t{at} * static_cast<uint32_t>(header_.choices) + choice;
  while (static_cast<uint64_t>(taken_.size()) <= bit / 32) {
    taken_.push(0);
    if (taken_.status() != Status::ok) return true;
  }
  int32_t& word = taken_[static_cast<Dim>(bit / 32)];
  const auto mask = static_cast<int32_t>(1U << bit % 32);
  const bool was_taken = (word & mask) != 0;
  word = is_taken ? word | mask : word & ~mask;
  return was_taken;
}

}  // namespace forge::rt
