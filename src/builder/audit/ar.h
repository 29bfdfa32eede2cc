#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace forge::builder {

constexpr uint64_t kArHeaderBytes = 60;  // before each member

struct ArMember {
  std::string name;
  uint64_t offset = 0;        // of the contents, from the start of the archive
  std::string_view contents;  // points into the archive
};

struct ArFile {
  bool has_symbol_index = false;
  std::vector<ArMember> members;  // without the index and the table of names
};

// Throws an Error if the bytes are not a whole archive.
ArFile read_ar(std::string_view bytes);

}  // namespace forge::builder
