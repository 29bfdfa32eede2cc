#pragma once

#include <cstdint>
#include <string>
#include <vector>

// What MSVC has no tool for. audit/coff.cpp and audit/ar.cpp describe the two formats.
namespace forge::builder {

// The bytes that go around some data to make an object of it.
struct ObjectFrame {
  std::string before;
  std::string after;
};

// For read-only data at a multiple of 64 bytes. `arch` is a profile's.
ObjectFrame coff_frame(const std::string& arch, const std::string& symbol, uint64_t data_bytes);

struct NamedObject {
  std::string name;  // its file's
  std::string bytes;
};

// A library of the first object and of those others that it needs, directly or not. Every global
// symbol that they define starts with the prefix, as those that did not are renamed.
std::string prefixed_coff_library(const std::string& prefix,
                                  const std::vector<NamedObject>& objects);

// `forge prefix-symbols PREFIX OUTPUT OBJECT...`, which a toolchain's stage may run.
void prefix_symbols_step(const std::vector<std::string>& arguments);

}  // namespace forge::builder
