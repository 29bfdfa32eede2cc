#pragma once

#include <optional>

#include "graph/array.h"
#include "graph/quantization.h"
#include "graph/text/tokens.h"

// A constant as text: f32{0.5}, i32[2]{1, -1} or string{"a"}.
namespace forge {

// With more than `max_elements`, it has "..." in their place.
std::string print_array(const Array& array, Dim max_elements);

// One element stands for all of them, and "..." for arbitrary ones, such as trained weights have.
Array parse_array(Tokens& tokens);

DType parse_type_tag(Tokens& tokens);

// " quantized(f32{0.5}, i32{-3})", or per channel " quantized(f32[2]{1, 2}, i32[2]{0}, axis 3)".
// Both stand for none with no text.
std::string print_quantization(const std::optional<Quantization>& quantization, Dim max_elements);
std::optional<Quantization> parse_quantization(Tokens& tokens);

}  // namespace forge
