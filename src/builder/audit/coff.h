#pragma once

#include <string>
#include <vector>

#include "builder/audit/bytes.h"

// What those that write COFF share with its reader, which describes the format.
namespace forge::builder {

constexpr uint8_t kCoffExternal = 2;

struct CoffSymbol {
  std::string name;
  uint64_t offset;  // of its record in the file
  bool is_defined;
};

uint64_t coff_names_offset(const Bytes& file);
std::vector<CoffSymbol> coff_globals(const Bytes& file);

inline std::string little_endian(uint64_t value, int bytes) {
  std::string text;
  for (int at = 0; at < bytes; ++at) text += static_cast<char>(value >> (8 * at));
  return text;
}

// The field that names a symbol by its place in the table of names.
inline std::string coff_name_field(uint64_t offset) {
  return little_endian(0, 4) + little_endian(offset, 4);
}

}  // namespace forge::builder
