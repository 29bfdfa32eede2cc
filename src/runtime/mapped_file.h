#pragma once

#include "runtime/memory.h"
#include "runtime/platform/file.h"
#include "runtime/status.h"

namespace forge::rt {

// A file's bytes, read-only and aligned. Any memory that the system needs for it is the session's.
class MappedFile {
 public:
  // The path is UTF-8. Call close() afterwards, even if this fails.
  Status open(const char* path, Memory& memory);
  void close(Memory& memory);

  const void* data() const { return view_.data; }
  size_t size() const { return view_.size; }

 private:
  FileView view_;
};

}  // namespace forge::rt
