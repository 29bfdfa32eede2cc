#pragma once

#include <string_view>

// `name` and `name:0` are the same tensor.
namespace forge {

inline std::string_view without_output_zero(std::string_view name) {
  return name.ends_with(":0") ? name.substr(0, name.size() - 2) : name;
}

inline bool is_same_tensor(std::string_view a, std::string_view b) {
  return without_output_zero(a) == without_output_zero(b);
}

}  // namespace forge
