#include "runtime/dtype.h"

namespace forge::rt {
namespace {

struct Description {
  char name[10];
  uint8_t size;
};

constexpr Description kTypes[] = {
    {"invalid", 0}, {"float32", 4}, {"float64", 8}, {"float16", 2}, {"bfloat16", 2},
    {"int8", 1},    {"int16", 2},   {"int32", 4},   {"int64", 8},   {"uint8", 1},
    {"uint16", 2},  {"uint32", 4},  {"uint64", 8},  {"bool", 1},    {"complex64", 8},
    {"string", 0},  {"list", 0},
};

const Description& describe(DType dtype) {
  const auto index = static_cast<uint32_t>(dtype);
  return kTypes[index <= static_cast<uint32_t>(DType::list) ? index : 0];
}

}  // namespace

size_t element_size(DType dtype) {
  return describe(dtype).size;
}

const char* dtype_name(DType dtype) {
  return describe(dtype).name;
}

}  // namespace forge::rt
