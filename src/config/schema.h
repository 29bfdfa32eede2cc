#pragma once

#include <string>
#include <vector>

#include "config/node.h"

namespace forge::config {

// A key that a settings file may have.
struct Key {
  enum class Shape { text, list, text_or_list, map, list_of_maps };

  std::string name;  // "*" for any
  Shape shape = Shape::text;
  std::vector<Key> keys = {};  // of a map, or of each map in a list
  Words choices = {};          // what its text may be; empty for anything
};

// One kind of settings file.
struct Schema {
  std::string noun;    // "profile"
  std::string folder;  // "profiles"
  std::vector<Key> keys;
};

// Throws one error with each unknown key and each value of the wrong shape, even in parts of the
// file that do not apply to this host or target.
void check_keys(const Node& file, const Schema& schema);

}  // namespace forge::config
