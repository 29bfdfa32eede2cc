// Or a 32-bit Linux cannot open a file on a large disk.
#if defined(__linux__) && !defined(__LP64__) && !defined(_FILE_OFFSET_BITS)
#define _FILE_OFFSET_BITS 64
#endif

#include "runtime/platform/mapped_file.h"

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif
#if !defined(_WIN32) && !defined(__wasm__)
#include <sys/mman.h>
#endif

#include "runtime/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {

#ifdef _WIN32

Status MappedFile::open(const char* path, Memory& memory) {
  const int length = MultiByteToWideChar(CP_UTF8, 0, path, -1, nullptr, 0);
  Buffer* buffer = memory.acquire_exact(Dim{length} * 2);
  if (buffer == nullptr) return Status::out_of_memory;
  auto* wide = static_cast<WCHAR*>(buffer->data());
  MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, length);
  // Others may rename or delete it, which is how the next update takes its place.
  HANDLE file = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                            OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, nullptr);
  memory.release(buffer);
  if (file == INVALID_HANDLE_VALUE) return Status::system_error;

  LARGE_INTEGER size;
  size_ = GetFileSizeEx(file, &size) ? static_cast<size_t>(size.QuadPart) : SIZE_MAX;
  if (HANDLE mapping = CreateFileMappingW(file, nullptr, PAGE_READONLY, 0, 0, nullptr)) {
    data_ = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size_);
    CloseHandle(mapping);
  }
  CloseHandle(file);
  return data_ != nullptr || size_ == 0 ? Status::ok : Status::system_error;
}

void MappedFile::close(Memory& /*memory*/) {
  if (data_ != nullptr) UnmapViewOfFile(data_);
}

#else

namespace {

#ifdef __wasm__

Status map(int file, size_t size, Memory& memory, void*& data) {
  Buffer* buffer = memory.acquire_exact(static_cast<Dim>(size));
  if (buffer == nullptr) return Status::out_of_memory;
  data = buffer->data();
  return pread(file, data, size, 0) == static_cast<ssize_t>(size) ? Status::ok
                                                                  : Status::system_error;
}

void unmap(void* data, size_t /*size*/, Memory& memory) {
  memory.release(static_cast<Buffer*>(data) - 1);
}

#else

Status map(int file, size_t size, Memory& /*memory*/, void*& data) {
  void* mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (mapped == MAP_FAILED) return Status::system_error;
  data = mapped;
  return Status::ok;
}

void unmap(void* data, size_t size, Memory& /*memory*/) {
  munmap(data, size);
}

#endif

}  // namespace

Status MappedFile::open(const char* path, Memory& memory) {
  const int file = ::open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return Status::system_error;
  // Not fstat(), for which Apple would have the app declare a reason in its privacy manifest.
  const off_t size = lseek(file, 0, SEEK_END);
  size_ = static_cast<size_t>(size);
  Status status = size == 0 ? Status::ok : Status::system_error;
  if (size > 0 && size < kMaxDim) status = map(file, size_, memory, data_);
  ::close(file);
  return status;
}

void MappedFile::close(Memory& memory) {
  if (data_ != nullptr) unmap(data_, size_, memory);
}

#endif

}  // namespace forge::rt

FORGE_END_COLD
