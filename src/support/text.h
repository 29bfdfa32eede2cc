#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Small helpers for strings, and for lists of them.
namespace forge {

using Words = std::vector<std::string>;

std::string join(const std::vector<std::string>& items, std::string_view separator);

// `from` must not be empty.
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// Of ASCII letters.
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);

template <class T, class Wanted>
bool contains(const std::vector<T>& items, const Wanted& wanted) {
  return std::find(items.begin(), items.end(), wanted) != items.end();
}

template <class T>
void append(std::vector<T>& items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

template <class Value>
std::vector<std::string> keys_of(const std::map<std::string, Value>& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

}  // namespace forge
