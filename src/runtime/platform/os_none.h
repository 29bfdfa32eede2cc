#pragma once

// The back end for no operating system. Programs come from memory, and seeds from the options.

#include <cstdint>

#include "runtime/platform/file.h"

namespace forge::rt::os {

inline FileStatus map_file(const char* /*path*/, const Allocator& /*allocator*/,
                           FileView& /*view*/) {
  return FileStatus::unreadable;
}

inline void unmap_file(const FileView& /*view*/, const Allocator& /*allocator*/) {}

inline bool read_entropy(uint64_t& /*bits*/) {
  return false;
}

}  // namespace forge::rt::os
