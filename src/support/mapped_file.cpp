#include "support/mapped_file.h"

#include <uv.h>

#ifndef _WIN32
#include <sys/mman.h>
#endif

#include "support/error.h"

namespace forge {
namespace {

// Null if it fails.
void* map(uv_file file, size_t size) {
#ifdef _WIN32
  HANDLE mapping =
      CreateFileMappingW(uv_get_osfhandle(file), nullptr, PAGE_READONLY, 0, 0, nullptr);
  if (mapping == nullptr) return nullptr;
  void* start = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
  CloseHandle(mapping);
  return start;
#else
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  return start == MAP_FAILED ? nullptr : start;
#endif
}

}  // namespace

MappedFile::MappedFile(const fs::path& path) : size_(fs::file_size(path)) {
  if (size_ == 0) return;
  uv_fs_t request;
  const uv_file file =
      uv_fs_open(nullptr, &request, path.string().c_str(), UV_FS_O_RDONLY, 0, nullptr);
  uv_fs_req_cleanup(&request);
  if (file >= 0) {
    start_ = map(file, size_);
    uv_fs_close(nullptr, &request, file, nullptr);
    uv_fs_req_cleanup(&request);
  }
  if (start_ == nullptr) throw Error(Fault::tool, "cannot map " + path.string() + " into memory");
}

MappedFile::~MappedFile() {
  if (start_ == nullptr) return;
#ifdef _WIN32
  UnmapViewOfFile(start_);
#else
  munmap(start_, size_);
#endif
}

}  // namespace forge
