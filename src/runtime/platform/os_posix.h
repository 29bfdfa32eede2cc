#pragma once

// The back end for Linux, Android, Apple's systems and WASI.

#include <fcntl.h>
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers): for what is not standard C++
#include <unistd.h>

#include <cstdint>
#include <cstring>

#include "runtime/platform/cold.h"
#include "runtime/platform/config.h"
#include "runtime/platform/file.h"
#include "runtime/platform/thread.h"

#if FORGE_HAS_THREADS
#include <pthread.h>
#endif
#if FORGE_HAS_MMAP
#include <sys/mman.h>
#endif
#ifdef __linux__
#include <sys/syscall.h>
#endif

namespace forge::rt::os {

FORGE_BEGIN_COLD

#if FORGE_HAS_MMAP

inline FileStatus map_descriptor(int file, const Allocator& /*allocator*/, FileView& view) {
  void* mapped = mmap(nullptr, view.size, PROT_READ, MAP_PRIVATE, file, 0);
  if (mapped == MAP_FAILED) return FileStatus::unreadable;
  view.data = mapped;
  return FileStatus::ok;
}

inline void unmap_file(const FileView& view, const Allocator& /*allocator*/) {
  munmap(view.data, view.size);
}

#else

inline FileStatus map_descriptor(int file, const Allocator& allocator, FileView& view) {
  view.data = allocator.allocate(allocator.context, view.size);
  if (view.data == nullptr) return FileStatus::out_of_memory;
  const bool is_whole = pread(file, view.data, view.size, 0) == static_cast<ssize_t>(view.size);
  return is_whole ? FileStatus::ok : FileStatus::unreadable;
}

inline void unmap_file(const FileView& view, const Allocator& allocator) {
  allocator.deallocate(allocator.context, view.data);
}

#endif

inline FileStatus map_file(const char* path, const Allocator& allocator, FileView& view) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return FileStatus::unreadable;
  // Not fstat(), for which Apple would have the app declare a reason in its privacy manifest.
  const off_t size = lseek(file, 0, SEEK_END);
  view.size = static_cast<size_t>(size);
  FileStatus status = size == 0 ? FileStatus::ok : FileStatus::unreadable;
  if (size > 0 && size < PTRDIFF_MAX) status = map_descriptor(file, allocator, view);
  close(file);
  return status;
}

inline bool read_entropy(uint64_t& bits) {
#if defined(__wasi__) || defined(__EMSCRIPTEN__)
  return getentropy(&bits, sizeof bits) == 0;
#elif defined(__linux__) && !defined(__ANDROID__)
  // glibc has had a function for it only since 2.25.
  return syscall(SYS_getrandom, &bits, sizeof bits, 0) == sizeof bits;
#else
  arc4random_buf(&bits, sizeof bits);
  return true;
#endif
}

#if FORGE_HAS_THREADS

static_assert(sizeof(pthread_t) <= sizeof(Thread::State::handle));

inline bool start_thread(Thread::State& thread) {
  const auto enter = [](void* state) -> void* {
    const auto& self = *static_cast<Thread::State*>(state);
    self.body(self.argument);
    return nullptr;
  };
  return pthread_create(reinterpret_cast<pthread_t*>(&thread.handle), nullptr, enter, &thread) == 0;
}

inline void join_thread(const Thread::State& thread) {
  pthread_t handle;
  std::memcpy(&handle, static_cast<const void*>(&thread.handle), sizeof(pthread_t));
  pthread_join(handle, nullptr);
}

inline int available_processors() {
#ifdef __linux__
  uintptr_t masks[128 / sizeof(uintptr_t)] = {};  // as large as a cpu_set_t
  if (syscall(SYS_sched_getaffinity, 0, sizeof masks, masks) < 0) return 0;
  int count = 0;
  for (uintptr_t mask : masks) {
    for (; mask != 0; mask &= mask - 1) ++count;
  }
  return count;
#else
  const long count = sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? static_cast<int>(count) : 0;
#endif
}

#endif

FORGE_END_COLD

}  // namespace forge::rt::os
