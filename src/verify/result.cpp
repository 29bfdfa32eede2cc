#include "verify/result.h"

#include <fmt/format.h>

#include "support/text.h"

namespace forge::verify {

bool Result::passed() const {
  const auto matches = [](const auto& output) { return output.second.passed; };
  return error.empty() && std::ranges::all_of(outputs, matches) &&
         std::ranges::all_of(stream, matches);
}

std::string Result::details() const {
  std::vector<std::string> lines;
  if (!error.empty()) lines.push_back(error);
  for (const auto& [name, comparison] : outputs)
    lines.push_back(fmt::format("{}: {}", name, comparison.message));
  for (const auto& [name, comparison] : stream)
    lines.push_back(fmt::format("{}, in the stream: {}", name, comparison.message));
  if (divergence && !divergence->message.empty()) lines.push_back(divergence->message);
  return join(lines, "\n");
}

}  // namespace forge::verify
