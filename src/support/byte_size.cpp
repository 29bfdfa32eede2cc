#include "support/byte_size.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "support/error.h"

#include "support/text.h"

namespace forge {

uint64_t parse_byte_size(std::string_view text, std::string_view place) {
  static const std::map<std::string, uint64_t> kUnits = {
      {"", 1},          {"b", 1},          {"k", 1'000},         {"kb", 1'000},
      {"m", 1'000'000}, {"mb", 1'000'000}, {"g", 1'000'000'000}, {"gb", 1'000'000'000},
      {"kib", 1 << 10}, {"mib", 1 << 20},  {"gib", 1 << 30}};
  const std::string lower = lower_case(text);

  const size_t unit_start = std::min(lower.find_first_not_of("0123456789."), lower.size());
  const std::string number = lower.substr(0, unit_start);
  std::string unit = lower.substr(unit_start);
  std::erase(unit, ' ');
  char* end = nullptr;
  const double count = std::strtod(number.c_str(), &end);
  constexpr double kLargest = 0x1p62;
  if (number.empty() || *end != '\0' || !kUnits.contains(unit) ||
      count * kUnits.at(unit) > kLargest) {
    throw Error(Fault::usage, fmt::format("{}: '{}' is not a size", place, text),
                "write a number of bytes, or one with a unit: 512kB, 1.5MB or 2GiB");
  }
  return std::llround(count * kUnits.at(unit));
}

std::string byte_size_text(uint64_t bytes) {
  if (bytes < 1'000) return fmt::format("{} B", bytes);
  if (bytes < 999'500) return fmt::format("{:.0f} kB", bytes / 1e3);
  if (bytes < 999'950'000) return fmt::format("{:.1f} MB", bytes / 1e6);
  return fmt::format("{:.2f} GB", bytes / 1e9);
}

}  // namespace forge
