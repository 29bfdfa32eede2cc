#include "config/variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "config/node.h"
#include "support/text.h"

namespace forge::config {
namespace {

constexpr int kMaxExpansionDepth = 32;
constexpr size_t kMaxExpansionBytes = 32'000'000;

// Literal text, and the variable that follows it, if any.
struct Segment {
  std::string text;
  std::string variable;
};

bool is_name_letter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::vector<Segment> split_at_variables(std::string_view word, const std::string& place) {
  std::vector<Segment> pieces(1);
  for (size_t at = 0; at < word.size();) {
    if (word[at] != '$' || word.substr(at).starts_with("$$")) {
      pieces.back().text += word[at];
      at += word[at] == '$' ? 2 : 1;
      continue;
    }
    const bool braced = word.substr(at).starts_with("${");
    at += braced ? 2 : 1;
    while (at < word.size() && is_name_letter(word[at])) pieces.back().variable += word[at++];
    if (pieces.back().variable.empty() || (braced && !word.substr(at).starts_with('}'))) {
      refuse(place, fmt::format("a '$' in '{}' is not followed by a variable name", word),
             "write $name or ${name}, or $$ for a dollar sign");
    }
    if (braced) ++at;
    pieces.emplace_back();
  }
  return pieces;
}

}  // namespace

void Variables::Budget::add(size_t more, const std::string& place) {
  bytes += sizeof(std::string) + more;
  if (bytes <= kMaxExpansionBytes) return;
  refuse(place, "the variables here expand to more than 32 MB",
         "look for a word that names several lists");
}

void Variables::set(const std::string& name, const Words& value) {
  std::vector<Pattern> escaped;
  escaped.reserve(value.size());
  for (const std::string& word : value) escaped.push_back({replace_all(word, "$", "$$"), ""});
  define(name, std::move(escaped));
}

void Variables::define(const std::string& name, std::vector<Pattern> value) {
  values_[name] = std::move(value);
}

Words Variables::expand(const std::vector<Pattern>& patterns) const {
  Budget budget;
  return expand(patterns, budget);
}

std::string Variables::expand_one(const Pattern& pattern) const {
  const Words words = expand({pattern});
  if (words.size() != 1) {
    refuse(pattern.place,
           fmt::format("'{}' must give one word, but gives {}", pattern.text, words.size()));
  }
  return words[0];
}

Words Variables::expand_command(const Pattern& command) const {
  Words words;
  Words group;
  Budget budget;
  bool in_brackets = false;
  std::istringstream text(command.text);
  for (std::string word; text >> word;) {
    if (!in_brackets && word.starts_with('[')) {
      in_brackets = true;
      word.erase(0, 1);
    }
    if (in_brackets && word.ends_with(']')) {
      in_brackets = false;
      word.pop_back();
    }
    if (!word.empty()) group.push_back(word);
    if (in_brackets) continue;
    append(words, expand_group(group, command.place, budget));
    group.clear();
  }
  if (in_brackets) refuse(command.place, "a '[' in the command is never closed");
  if (words.empty()) refuse(command.place, "the command is empty");
  return words;
}

Words Variables::expand(const std::vector<Pattern>& patterns, Budget& budget) const {
  Words words;
  for (const Pattern& pattern : patterns) {
    append(words, expand_group({pattern.text}, pattern.place, budget));
  }
  return words;
}

// Gives the group once for each combination of its variables' items.
Words Variables::expand_group(const Words& group, const std::string& place, Budget& budget) const {
  std::vector<Words> copies(1);
  for (const std::string& word : group) {
    budget.add(word.size(), place);
    for (Words& copy : copies) copy.emplace_back();
    for (const Segment& piece : split_at_variables(word, place)) {
      const Words items =
          piece.variable.empty() ? Words{""} : value_of(piece.variable, place, budget);
      std::vector<Words> longer;
      for (const Words& copy : copies) {
        for (const std::string& item : items) {
          longer.emplace_back(copy).back() += piece.text + item;
          for (const std::string& made : longer.back()) budget.add(made.size(), place);
        }
      }
      copies = std::move(longer);
    }
  }
  Words words;
  for (const Words& copy : copies) append(words, copy);
  return words;
}

Words Variables::value_of(const std::string& name, const std::string& place, Budget& budget) const {
  const auto value = values_.find(name);
  if (value == values_.end()) {
    refuse(place, fmt::format("unknown variable '{}'", name),
           known_names_hint(name, keys_of(values_)));
  }
  if (++budget.depth > kMaxExpansionDepth)
    refuse(place, fmt::format("the variable '{}' is defined in terms of itself", name));
  Words words = expand(value->second, budget);
  --budget.depth;
  return words;
}

}  // namespace forge::config
