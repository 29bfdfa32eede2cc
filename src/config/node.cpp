#include "config/node.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/suggest.h"
#include "support/text.h"

namespace forge::config {

const Node* Node::find(std::string_view name) const {
  const auto entry = std::ranges::find(items, name, &Node::key);
  return entry == items.end() ? nullptr : &*entry;
}

const Node& Node::at(std::string_view name) const {
  if (const Node* entry = find(name)) return *entry;
  refuse(place, fmt::format("the key '{}' is missing", name),
         "docs/reference/configuration.md describes each key");
}

const Node& Node::operator[](std::string_view name) const {
  static const Node nothing;
  const Node* entry = find(name);
  return entry != nullptr ? *entry : nothing;
}

void Node::erase(std::string_view name) {
  std::erase_if(items, [&](const Node& entry) { return entry.key == name; });
}

std::vector<Pattern> Node::patterns() const {
  if (kind == Kind::text) return {pattern()};
  std::vector<Pattern> all;
  all.reserve(items.size());
  for (const Node& item : items) all.push_back(item.pattern());
  return all;
}

Words Node::words() const {
  Words all;
  for (Pattern& item : patterns()) all.push_back(std::move(item.text));
  return all;
}

size_t Node::choice(const Words& choices) const {
  const auto chosen = std::ranges::find(choices, text);
  if (chosen == choices.end()) {
    refuse(place, fmt::format("'{}' cannot be '{}'", key, text), known_names_hint(text, choices));
  }
  return chosen - choices.begin();
}

bool Node::flag(std::string_view name) const {
  const Node* entry = find(name);
  return entry != nullptr && entry->choice({"false", "true"}) == 1;
}

void Node::merge(const Node& over) {
  if (over.replaces || over.kind != kind || kind == Kind::text) {
    *this = over;
    return;
  }
  place = over.place;
  for (const Node& item : over.items) {
    const auto same =
        kind == Kind::map ? std::ranges::find(items, item.key, &Node::key) : items.end();
    if (same == items.end()) {
      items.push_back(item);
    } else {
      same->merge(item);
    }
  }
}

void check_format_version(const Node& file, int newest) {
  const Node* version = file.find("format_version");
  if (version == nullptr) return;
  for (int known = 1; known <= newest; ++known) {
    if (version->text == std::to_string(known)) return;
  }
  refuse(
      version->place, fmt::format("this forge cannot read format_version '{}'", version->text),
      fmt::format("the newest that it knows is {}; if a newer forge wrote the file, use that one",
                  newest));
}

std::string known_names_hint(std::string_view name, const Words& known) {
  const std::string nearest = did_you_mean(name, known);
  return nearest.empty() ? "choose from: " + join(known, ", ") : nearest;
}

void refuse(const std::string& place, const std::string& message, const std::string& hint) {
  throw Error(Fault::usage, place.empty() ? message : place + ": " + message, hint);
}

}  // namespace forge::config
