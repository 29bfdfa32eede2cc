#include "cli/options/flag.h"

#include <fmt/format.h>

#include <charconv>

#include "config/node.h"
#include "support/text.h"

namespace forge::cli {
namespace {

template <class Field, class Value>
Flag with(Flag flag, Field Flag::* field, Value value) {
  flag.*field = std::move(value);
  return flag;
}

void require_choice(const Pattern& value, const Words& choices) {
  if (choices.empty() || contains(choices, value.text)) return;
  config::refuse(value.place, fmt::format("unknown value '{}'", value.text),
                 config::known_names_hint(value.text, choices));
}

// In each of the spellings that YAML 1.2 has.
bool to_bool(const Pattern& value) {
  if (contains(Words{"true", "True", "TRUE"}, value.text)) return true;
  if (contains(Words{"false", "False", "FALSE"}, value.text)) return false;
  config::refuse(value.place, fmt::format("'{}' is neither true nor false", value.text));
}

int to_number(const Pattern& value, int least, int most) {
  int number = 0;
  const char* end = value.text.data() + value.text.size();
  const auto parsed = std::from_chars(value.text.data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end || number < least || number > most) {
    config::refuse(value.place, fmt::format("'{}' is not a whole number {}", value.text,
                                            most == std::numeric_limits<int>::max()
                                                ? fmt::format("of {} or more", least)
                                                : fmt::format("from {} to {}", least, most)));
  }
  return number;
}

}  // namespace

Pattern PerTarget::of(const std::string& target) const {
  const auto value = values.find(values.contains(target) ? target : "");
  return value == values.end() ? Pattern{} : value->second;
}

Flag::Flag(std::string spelling, Variable filled, std::string shown, std::string description)
    : names(std::move(spelling)),
      variable(filled),
      form(std::move(shown)),
      help(std::move(description)) {}

Flag Flag::key(std::string dotted) const {
  return with(*this, &Flag::file_key, std::move(dotted));
}

Flag Flag::path() const {
  return with(*this, &Flag::is_path, true);
}

Flag Flag::one_of(Words allowed) const {
  return with(*this, &Flag::choices, std::move(allowed));
}

Flag Flag::range(int low, int high) const {
  return with(with(*this, &Flag::least, low), &Flag::most, high);
}

Flag Flag::required() const {
  return with(*this, &Flag::is_required, true);
}

Flag Flag::commas() const {
  return with(*this, &Flag::splits_at_commas, true);
}

Flag Flag::greedy() const {
  return with(*this, &Flag::is_greedy, true);
}

Flag Flag::implies(std::string value) const {
  return with(*this, &Flag::implied, std::move(value));
}

Flag Flag::excludes(std::string other) const {
  Flag flag = *this;
  flag.excluded.push_back(std::move(other));
  return flag;
}

void Flag::assign(const Patterns& values, const std::string& target) const {
  for (const Pattern& value : values) require_choice(value, choices);
  if (Words* const* list = std::get_if<Words*>(&variable)) {
    (*list)->clear();
    for (const Pattern& value : values) (*list)->push_back(value.text);
    return;
  }
  if (Patterns* const* list = std::get_if<Patterns*>(&variable)) {
    **list = values;
    return;
  }
  const Pattern& value = values.back();
  if (bool* const* on = std::get_if<bool*>(&variable)) {
    **on = to_bool(value);
  } else if (int* const* number = std::get_if<int*>(&variable)) {
    **number = to_number(value, least, most);
  } else if (std::string* const* text = std::get_if<std::string*>(&variable)) {
    **text = value.text;
  } else {
    std::get<PerTarget*>(variable)->values[target] = value;
  }
}

void Flag::clear() const {
  std::visit([](auto* filled) { *filled = {}; }, variable);
}

Flags all_of(const std::vector<Flags>& groups) {
  Flags all;
  for (const Flags& group : groups) append(all, group);
  return all;
}

}  // namespace forge::cli
