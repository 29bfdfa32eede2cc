#include "import/tflite/convert/converters.h"

#include <algorithm>
#include <span>

namespace forge::tflite {

// Each file ops/NAME.cpp defines NAME_ops(), and the build lists them.
#define FAMILY(name) std::span<const Converter> name##_ops();
#include "tflite_families.inc"
#undef FAMILY

// Defined in quantized/, which builds on this folder as ops/ does.
std::span<const Converter> quantized_converters();

namespace {

struct Family {
  std::string_view name;
  std::span<const Converter> (*converters)();
};

constexpr Family kFamilies[] = {
#define FAMILY(name) {#name, name##_ops},
#include "tflite_families.inc"
#undef FAMILY
};

const Converter* find_among(std::span<const Converter> converters, std::string_view op) {
  const auto found = std::ranges::find(converters, op, &Converter::op);
  return found != converters.end() ? &*found : nullptr;
}

}  // namespace

const Converter* find_converter(std::string_view op) {
  for (const Family& family : kFamilies) {
    if (const Converter* found = find_among(family.converters(), op)) return found;
  }
  return nullptr;
}

const Converter* find_quantized_converter(std::string_view op) {
  if (const Converter* found = find_among(quantized_converters(), op)) return found;
  const Converter* plain = find_converter(op);
  return plain != nullptr && plain->takes_quantized ? plain : nullptr;
}

std::map<std::string_view, std::string_view> converted_ops() {
  std::map<std::string_view, std::string_view> ops;
  for (const Converter& converter : quantized_converters()) ops[converter.op] = "quantize";
  for (const Family& family : kFamilies) {
    for (const Converter& converter : family.converters()) ops[converter.op] = family.name;
  }
  return ops;
}

}  // namespace forge::tflite
