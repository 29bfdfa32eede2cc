#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "config/variables.h"

namespace forge::config {

// A value in a settings file that remembers where it was written, even after files are merged.
struct Node {
  enum class Kind { nothing, text, list, map };

  Kind kind = Kind::map;
  std::string key;    // in the map that holds it
  std::string place;  // "file:line"
  std::string text;
  std::vector<Node> items;  // a list's items, or a map's entries
  bool replaces = false;    // tagged !replace

  // Null when this map has no such entry.
  const Node* find(std::string_view name) const;
  // Throws when it has none.
  const Node& at(std::string_view name) const;
  // An empty node when it has none.
  const Node& operator[](std::string_view name) const;
  void erase(std::string_view name);

  Pattern pattern() const { return {text, place}; }
  // A list's items; a text is a list of one.
  std::vector<Pattern> patterns() const;
  Words words() const;
  // The position of this text among the choices.
  size_t choice(const Words& choices) const;
  // An entry that is true or false. False when there is none.
  bool flag(std::string_view name) const;

  // Lays another over this one: maps merge, lists grow, and anything else is replaced.
  void merge(const Node& over);
};

// As read_file(), but refuses one that is too large to be settings.
std::string read_settings_file(const std::filesystem::path& path);
// Reads a file that holds one YAML map.
Node parse_yaml(const std::string& text, const std::string& file);
// The text as YAML, on one line, and in quotes if it needs them.
std::string yaml_scalar(const std::string& text);

// Refuses a file whose `format_version` is past the newest that this forge reads. None means 1.
void check_format_version(const Node& file, int newest);

// "did you mean 'x'?" if some of the known names are near, or else all of them.
std::string known_names_hint(std::string_view name, const Words& known);

// A usage error that starts with the place, if there is one.
[[noreturn]] void refuse(const std::string& place, const std::string& message,
                         const std::string& hint = {});

}  // namespace forge::config
