#pragma once

#include "runtime/kernels/common/string_builder.h"
#include "runtime/kernels/text/characters.h"

namespace forge::rt {

// What a table of replacements makes of each ASCII character. Most text is ASCII, and this spares
// it the search.
class AsciiMap {
 public:
  AsciiMap(const Tensor& table, const Strings& replacements) {
    for (int32_t code = 0; code < kCount; ++code) bytes_[code] = static_cast<char>(code);
    const auto* ranges = table.as<CodePointRange>();
    const size_t count = table.bytes / sizeof *ranges;
    for (size_t i = 0; i < count && ranges[i].first >= 0 && ranges[i].first < kCount; ++i) {
      const StringView replacement = replacements[ranges[i].value];
      is_usable_ = is_usable_ && replacement.size == 1;
      is_identity_ = false;
      for (int32_t code = ranges[i].first; is_usable_ && code <= ranges[i].last && code < kCount;
           ++code) {
        bytes_[code] = replacement[0];
      }
    }
  }

  // Where the ASCII characters from `at` on end. None count if some do not become one byte.
  size_t end_of_run(StringView text, size_t at) const {
    if (!is_usable_) return at;
    for (uint64_t word = 0; text.size - at >= sizeof word; at += sizeof word) {
      std::memcpy(&word, text.data + at, sizeof word);
      if ((word & 0x8080808080808080U) != 0) break;
    }
    while (at < text.size && byte_at(text, at) < kCount) ++at;
    return at;
  }

  void append(StringView run, StringBuilder& result) const {
    if (is_identity_) return result.append(run);
    if (char* next = result.extend(run.size)) {
      for (const char byte : run) *next++ = bytes_[static_cast<uint8_t>(byte)];
    }
  }

 private:
  static constexpr int32_t kCount = 128;

  char bytes_[kCount];
  bool is_usable_ = true;
  bool is_identity_ = true;
};

}  // namespace forge::rt
