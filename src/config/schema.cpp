#include "config/schema.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace forge::config {
namespace {

using enum Key::Shape;
using Keys = std::vector<Key>;

class Checker {
 public:
  void check_map(const Node& node, const Keys& keys) {
    for (const Node& entry : node.items) {
      const auto key = std::ranges::find_if(
          keys, [&](const Key& known) { return known.name == entry.key || known.name == "*"; });
      if (key != keys.end()) {
        check_value(entry, *key);
        check_choices(entry, key->choices);
        continue;
      }
      Words names;
      for (const Key& known : keys) names.push_back(known.name);
      problems_.push_back({fmt::format("{}: unknown key '{}'", entry.place, entry.key),
                           known_names_hint(entry.key, names)});
    }
  }

  const std::vector<Problem>& problems() const { return problems_; }

 private:
  void check_value(const Node& value, const Key& key) {
    if (key.shape == text || (key.shape == text_or_list && value.kind != Node::Kind::list)) {
      expect(value, Node::Kind::text, value.key);
    } else if (key.shape == map) {
      if (expect(value, Node::Kind::map, value.key)) check_map(value, key.keys);
    } else if (expect(value, Node::Kind::list, value.key)) {
      const auto kind = key.shape == list_of_maps ? Node::Kind::map : Node::Kind::text;
      for (const Node& item : value.items) {
        if (expect(item, kind, value.key)) check_map(item, key.keys);
      }
    }
  }

  void check_choices(const Node& value, const Words& choices) {
    if (choices.empty()) return;
    for (const Pattern& item : value.patterns()) {
      if (contains(choices, item.text)) continue;
      problems_.push_back({fmt::format("{}: unknown {} '{}'", item.place, value.key, item.text),
                           known_names_hint(item.text, choices)});
    }
  }

  bool expect(const Node& value, Node::Kind kind, const std::string& key) {
    if (value.kind == kind) return true;
    const char* wanted = kind == Node::Kind::text   ? "text"
                         : kind == Node::Kind::list ? "a list, such as [a, b]"
                                                    : "a map, such as {key: value}";
    problems_.push_back(
        {fmt::format("{}: {}'{}' must be {}", value.place, value.key.empty() ? "each item of " : "",
                     key, wanted),
         value.kind == Node::Kind::nothing ? "it has no value; give one, or remove the line" : ""});
    return false;
  }

  std::vector<Problem> problems_;
};

}  // namespace

void check_keys(const Node& file, const Schema& schema) {
  Checker checker;
  checker.check_map(file, schema.keys);
  if (!checker.problems().empty()) throw Error(Fault::usage, checker.problems());
}

}  // namespace forge::config
