#include "support/suggest.h"

#include <algorithm>
#include <numeric>

#include "support/text.h"

namespace forge {
namespace {

constexpr size_t kMaxSuggestions = 3;

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    size_t diagonal = row[0];
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (a[i - 1] == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates) {
  const std::string wanted = lower_case(name);
  const size_t farthest = std::max<size_t>(2, wanted.size() / 3);
  size_t best = farthest;
  std::vector<std::string_view> nearest;
  for (const std::string& candidate : candidates) {
    const std::string lower = lower_case(candidate);
    size_t distance = edit_distance(wanted, lower);
    // People often type only part of a name: "ios", or a tensor without its scope.
    if (wanted.size() >= 3 && lower.find(wanted) != std::string::npos) {
      distance = std::min(distance, farthest);
    }
    if (lower.ends_with('/' + wanted)) distance = 0;
    if (distance > best) continue;
    if (distance < best) nearest.clear();
    best = distance;
    if (nearest.size() < kMaxSuggestions) nearest.push_back(candidate);
  }

  std::string text;
  for (std::string_view candidate : nearest) {
    text += text.empty() ? "did you mean '" : " or '";
    text += candidate;
    text += '\'';
  }
  return text.empty() ? text : text + '?';
}

}  // namespace forge
