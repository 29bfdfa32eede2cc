#pragma once

#include "graph/array.h"
#include "graph/text/tokens.h"

// A constant as text: f32{0.5}, i32[2]{1, -1} or string{"a"}.
namespace forge {

// With more than `max_elements`, it has "..." in their place.
std::string print_array(const Array& array, Dim max_elements);

// One element stands for all of them, and "..." for arbitrary ones, such as trained weights have.
Array parse_array(Tokens& tokens);

DType parse_type_tag(Tokens& tokens);

}  // namespace forge
