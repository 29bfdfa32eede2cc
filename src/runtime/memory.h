#pragma once

#include "runtime/api.h"
#include "runtime/tensor.h"

namespace forge::rt {

constexpr size_t kAlignment = 64;

constexpr size_t align_up(size_t bytes) {
  return (bytes + kAlignment - 1) & ~(kAlignment - 1);
}

// The header of a counted block of memory. The data follows it, aligned to kAlignment.
struct Buffer {
  void* allocation;
  size_t capacity;
  Buffer* next;  // among the free buffers of its size, or a step's temporaries
  Dim items;     // how many Tensors in the data are released with it: a list's length
  int32_t references;
  int32_t size_class;  // negative for a buffer that is not kept for reuse

  void* data() { return this + 1; }
};

// Every byte that a session holds comes from here. Released buffers are kept by size class, so a
// run that repeats the one before it never reaches the allocator.
class Memory {
 public:
  explicit Memory(const forge_options& options);

  // These give null when the allocator refuses or the limit would be passed.
  Buffer* acquire(Dim bytes);
  // For what lives long: not rounded up, and freed when released.
  Buffer* acquire_exact(Dim bytes);

  // Drops one reference. Null is allowed.
  void release(Buffer* buffer);
  void release(Tensor& tensor);

  // Frees the buffers that wait for reuse.
  void trim();
  // Frees those that have waited since the call before.
  void trim_idle();
  // Rounds sizes up to powers of two from now on, so that a growing tensor seldom changes class.
  void use_coarse_classes() { min_steps_ = 7; }

  // Without reuse, acquire() is acquire_exact().
  void set_reuse(bool reuses) { reuses_ = reuses; }

  size_t held() const { return held_; }
  size_t limit() const { return limit_; }

 private:
  Buffer* allocate(size_t capacity, int32_t size_class);
  void deallocate(Buffer* buffer);

  // Four sizes for each power of two.
  static constexpr int kSizeClasses = 4 * 8 * sizeof(size_t);

  void* (*allocate_)(void*, size_t);
  void (*deallocate_)(void*, void*, size_t);
  void* context_;
  size_t limit_;
  size_t held_ = 0;
  bool reuses_ = true;
  uint8_t min_steps_ = 0;  // see acquire()
  Buffer* free_[kSizeClasses] = {};
};

}  // namespace forge::rt
