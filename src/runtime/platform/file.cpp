// Or a 32-bit Linux cannot open a file on a large disk. It must come before any header.
#if defined(__linux__) && !defined(__LP64__) && !defined(_FILE_OFFSET_BITS)
#define _FILE_OFFSET_BITS 64
#endif

#include "runtime/platform/file.h"

#include "runtime/platform/cold.h"
#include "runtime/platform/os.h"

FORGE_BEGIN_COLD
namespace forge::rt {

FileStatus map_file(const char* path, const Allocator& allocator, FileView& view) {
  return os::map_file(path, allocator, view);
}

void unmap_file(const FileView& view, const Allocator& allocator) {
  if (view.data != nullptr) os::unmap_file(view, allocator);
}

}  // namespace forge::rt
FORGE_END_COLD
