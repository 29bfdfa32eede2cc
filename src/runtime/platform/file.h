#pragma once

#include <cstddef>

namespace forge::rt {

// The session's memory, for a back end that must convert a path or cannot map a file.
struct Allocator {
  void* (*allocate)(void* context, size_t bytes);  // aligned to 64 bytes, or null
  void (*deallocate)(void* context, void* memory);
  void* context;
};

// A file's bytes, read-only and aligned to 64 bytes.
struct FileView {
  void* data = nullptr;  // null for an empty file
  size_t size = 0;
};

enum class FileStatus { ok, out_of_memory, unreadable };

// The path is UTF-8. Call unmap_file() afterwards, even if this fails.
FileStatus map_file(const char* path, const Allocator& allocator, FileView& view);
void unmap_file(const FileView& view, const Allocator& allocator);

}  // namespace forge::rt
