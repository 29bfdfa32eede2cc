#include "cli/configure.h"

#include <fmt/core.h>

#include "support/error.h"

namespace forge::cli {
namespace {

// `--cpu rpi=X`. A value such as a URL may hold '=' too, but not after a bare name.
void assign_per_target(const Flag& flag, const std::string& text) {
  const size_t end = text.find_first_of("=/\\: ");
  if (end != std::string::npos && end > 0 && text[end] == '=') {
    flag.assign({{text.substr(end + 1), flag.name()}}, text.substr(0, end));
  } else {
    flag.assign({{text, flag.name()}});
  }
}

void assign_typed(const Flag& flag, const Words& typed) {
  if (std::holds_alternative<PerTarget*>(flag.variable)) {
    for (const std::string& text : typed) assign_per_target(flag, text);
    return;
  }
  std::vector<Pattern> values;
  for (const std::string& text : typed) values.push_back({text, flag.name()});
  flag.assign(values);
}

}  // namespace

void configure(const Invocation& invocation) {
  for (const Flag& flag : invocation.command->flags) {
    if (const auto typed = invocation.values.find(flag.name()); typed != invocation.values.end()) {
      assign_typed(flag, typed->second);
    } else if (flag.is_required) {
      throw Error(Fault::usage, flag.name() + " is required",
                  fmt::format("see `forge {} --help`", invocation.command->name));
    }
  }
}

}  // namespace forge::cli
