#include "builder/engine/provenance.h"

#include <fmt/format.h>

#include <sstream>

#include "support/text.h"

namespace forge::builder {
namespace {

constexpr size_t kMaxNames = 4;

std::string abbreviated_list(Words names) {
  if (names.size() <= kMaxNames) return join(names, ", ");
  const size_t others = names.size() - kMaxNames + 1;
  names.resize(kMaxNames - 1);
  return fmt::format("{} and {} more", join(names, ", "), others);
}

Words without(Words words, const Words& others) {
  std::erase_if(words, [&](const std::string& word) { return contains(others, word); });
  return words;
}

std::string line(std::string_view kind, const std::string& text) {
  return fmt::format("{} {}\n", kind, replace_all(text, "\n", " "));
}

}  // namespace

std::string to_lines(const Provenance& provenance) {
  std::string lines = line("step", provenance.description);
  for (const auto& [title, key] : provenance.inputs) lines += line("input " + key, title);
  for (const std::string& flag : provenance.flags) lines += line("flag", flag);
  return lines;
}

Provenance provenance_in(std::string_view lines) {
  Provenance provenance;
  std::istringstream stream{std::string(lines)};
  for (std::string kind, key, text; std::getline(stream, kind, ' ');) {
    if (kind == "input") std::getline(stream, key, ' ');
    std::getline(stream, text);
    if (kind == "step") provenance.description = text;
    if (kind == "input") provenance.inputs[text] = key;
    if (kind == "flag") provenance.flags.push_back(text);
  }
  return provenance;
}

std::string describe_change(const Provenance& before, const Provenance& now) {
  Words changed;
  for (const auto& [title, key] : now.inputs) {
    const auto old = before.inputs.find(title);
    if (old != before.inputs.end() && old->second != key) changed.push_back(title);
  }
  Words reasons;
  const auto add = [&](std::string_view start, const std::string& names) {
    if (!names.empty()) reasons.push_back(fmt::format("{} {}", start, names));
  };
  if (!changed.empty()) reasons.push_back(abbreviated_list(changed) + " changed");
  add("now reads", abbreviated_list(without(keys_of(now.inputs), keys_of(before.inputs))));
  add("no longer reads", abbreviated_list(without(keys_of(before.inputs), keys_of(now.inputs))));
  add("now has", join(without(now.flags, before.flags), " "));
  add("no longer has", join(without(before.flags, now.flags), " "));
  return reasons.empty() ? "the order of its inputs or flags changed" : join(reasons, "; ");
}

}  // namespace forge::builder
