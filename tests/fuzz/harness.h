#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "support/scratch.h"

// What the fuzzers of forge's own readers share. Each includes this once, and defines try_input().
namespace forge::fuzz {

// Any exception but an Error is a finding, as it would reach the user without a cause.
void try_input(std::string_view bytes);

inline const fs::path& folder() {
  static const ScratchFolder scratch;
  return scratch.path();
}

// For an input that stands for several files.
inline std::vector<std::string_view> split_files(std::string_view bytes, size_t count) {
  constexpr std::string_view kBetween = "<next file>";
  std::vector<std::string_view> files;
  while (files.size() < count) {
    files.push_back(bytes.substr(0, bytes.find(kBetween)));
    bytes.remove_prefix(std::min(bytes.size(), files.back().size() + kBetween.size()));
  }
  return files;
}

}  // namespace forge::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    forge::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  } catch (const forge::Error&) {
    return 0;
  }
  return 0;
}
