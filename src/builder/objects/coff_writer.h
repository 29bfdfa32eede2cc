#pragma once

#include <cstdint>
#include <string>

// MSVC cannot embed a file. audit/coff.cpp describes the format.
namespace forge::builder {

// The bytes that go around some data to make an object of it.
struct ObjectFrame {
  std::string before;
  std::string after;
};

// For read-only data at a multiple of 64 bytes. `arch` is a profile's.
ObjectFrame coff_frame(const std::string& arch, const std::string& symbol, uint64_t data_bytes);

}  // namespace forge::builder
