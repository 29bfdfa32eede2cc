#pragma once

#include <string_view>

#include "support/files.h"

namespace forge {

// A file's bytes, of which only those that are looked at are read. Nobody may shorten the file
// meanwhile, so this is for forge's own files. A failure is a tool error.
class MappedFile {
 public:
  explicit MappedFile(const fs::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  size_t size_;
};

}  // namespace forge
