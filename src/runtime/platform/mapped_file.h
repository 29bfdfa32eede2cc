#pragma once

#include "runtime/memory.h"
#include "runtime/status.h"

namespace forge::rt {

// A file's bytes, read-only and aligned. WebAssembly cannot map a file, and reads it instead.
class MappedFile {
 public:
  // The path is UTF-8. Call close() afterwards, even if this fails.
  Status open(const char* path, Memory& memory);
  void close(Memory& memory);

  const void* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  void* data_ = nullptr;  // null for an empty file
  size_t size_ = 0;
};

}  // namespace forge::rt
