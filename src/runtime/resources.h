#pragma once

#include <atomic>

#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/platform/cpu_features.h"
#include "runtime/thread_pool.h"

namespace forge::rt {

// What steps draw on. A session has one, and so has the compiler while it folds constants.
struct Resources {
  // For the random ops that have no seed.
  struct Random {
    uint64_t key;  // 0 until the system is asked for one
    uint64_t streams;
  };

  Resources(const Memory& memory_to_use, CpuFeatures cpu_to_use)
      : memory(memory_to_use), cpu(cpu_to_use) {}

  // Replaces the error message.
  Status fail(Status status, const char* format, Message::Parts parts = {});
  Status out_of_memory(Dim bytes);
  // Gives a buffer of zeros, of just that size.
  Status allocate_zeros(Dim bytes, Buffer*& buffer);

  // Sets a tensor's byte count from its type and shape, which it checks.
  Status measure(Tensor& tensor);
  // Gives a measured tensor memory of its own.
  Status allocate(Tensor& tensor);

  // Makes `to` another reference to `from`.
  void share(Tensor& to, const Tensor& from);
  // As share(), for a reference that may outlive the plan's idea of `from`: copies from the arena.
  Status keep(Tensor& to, const Tensor& from);

  Memory memory;
  ThreadPool threads;
  CpuFeatures cpu;
  Buffer* arena = nullptr;  // of the selected model
  Random random = {};
  Message error;
  std::atomic<bool> cancelled{false};
};

}  // namespace forge::rt
