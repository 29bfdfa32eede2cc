#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "graph/array.h"

// The enumerations of LiteRT's schema.
namespace forge::tflite {

// Those that forge's own types do not tell apart, or lack.
enum class TensorType : uint8_t {
  float32 = 0,
  int32 = 2,
  uint8 = 3,
  string = 5,
  resource = 13,
  int4 = 17,
  int2 = 19,
  uint4 = 20,
};

// DType::invalid for a type that forge has no counterpart of. Integers of 2 and 4 bits become
// bytes.
DType to_dtype(TensorType type);

std::string type_name(TensorType type);

// "CONV_2D", or "BUILTIN_300" for a code that is newer than forge.
std::string builtin_name(int32_t code);

bool is_builtin_name(std::string_view name);

}  // namespace forge::tflite
