#include "runtime/mapped_file.h"

#include "runtime/platform/cold.h"

FORGE_BEGIN_COLD
namespace forge::rt {
namespace {

void* acquire_data(void* memory, size_t bytes) {
  Buffer* buffer = static_cast<Memory*>(memory)->acquire_exact(static_cast<Dim>(bytes));
  return buffer != nullptr ? buffer->data() : nullptr;
}

void release_data(void* memory, void* data) {
  static_cast<Memory*>(memory)->release(static_cast<Buffer*>(data) - 1);
}

}  // namespace

Status MappedFile::open(const char* path, Memory& memory) {
  const FileStatus status = map_file(path, {acquire_data, release_data, &memory}, view_);
  if (status == FileStatus::ok) return Status::ok;
  return status == FileStatus::out_of_memory ? Status::out_of_memory : Status::system_error;
}

void MappedFile::close(Memory& memory) {
  unmap_file(view_, {acquire_data, release_data, &memory});
}

}  // namespace forge::rt
FORGE_END_COLD
