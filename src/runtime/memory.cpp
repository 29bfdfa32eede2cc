#include "runtime/memory.h"

#include <cstdlib>

#include "runtime/platform/cold.h"

namespace forge::rt {
namespace {

constexpr size_t kOverhead = sizeof(Buffer) + kAlignment - 1;
// Leaves room to round up and to add the header without overflow.
constexpr Dim kMaxRequestBytes = kMaxDim / 4 * 3;

void* allocate_with_malloc(void* /*context*/, size_t bytes) {
  return std::malloc(bytes);
}

void deallocate_with_free(void* /*context*/, void* memory, size_t /*bytes*/) {
  std::free(memory);
}

}  // namespace

Memory::Memory(const forge_options& options)
    : allocate_(options.allocate != nullptr ? options.allocate : allocate_with_malloc),
      deallocate_(options.deallocate != nullptr ? options.deallocate : deallocate_with_free),
      context_(options.allocator_context),
      limit_(options.memory_limit != 0 ? options.memory_limit : SIZE_MAX) {}

// One copy serves all callers, which keeps a small library small.
[[gnu::noinline]] Buffer* Memory::acquire(Dim bytes) {
  if (!reuses_) return acquire_exact(bytes);
  if (bytes < 0 || bytes > kMaxRequestBytes) return nullptr;
  // A class's capacity is 5, 6, 7 or 8 times a power of two.
  size_t steps = bytes > 64 ? (static_cast<size_t>(bytes) - 1) >> 3 : 7;
  int shift = 3;
  for (; steps >= 8; steps >>= 1) ++shift;
  steps |= min_steps_;
  const int size_class = 4 * shift + static_cast<int>(steps - 4);

  Buffer* buffer = free_[size_class];
  if (buffer == nullptr) return allocate((steps + 1) << shift, size_class);
  free_[size_class] = buffer->next;
  buffer->references = 1;
  return buffer;
}

Buffer* Memory::acquire_exact(Dim bytes) {
  if (bytes < 0 || bytes > kMaxRequestBytes) return nullptr;
  return allocate(static_cast<size_t>(bytes), -1);
}

void Memory::release(Buffer* buffer) {
  if (buffer == nullptr || --buffer->references > 0) return;
  while (buffer->items > 0) release(static_cast<Tensor*>(buffer->data())[--buffer->items]);
  if (buffer->size_class < 0) {
    deallocate(buffer);
  } else {
    buffer->next = free_[buffer->size_class];
    free_[buffer->size_class] = buffer;
  }
}

void Memory::release(Tensor& tensor) {
  release(tensor.owner);
  tensor.owner = nullptr;
}

FORGE_BEGIN_COLD

void Memory::trim() {
  for (Buffer*& list : free_) {
    while (Buffer* buffer = list) {
      list = buffer->next;
      deallocate(buffer);
    }
  }
}

void Memory::trim_idle() {
  constexpr int32_t kIdle = -1;  // as a count of references, which acquire() replaces
  for (Buffer*& list : free_) {
    for (Buffer** link = &list; *link != nullptr;) {
      Buffer* buffer = *link;
      if (buffer->references == kIdle) {
        *link = buffer->next;
        deallocate(buffer);
      } else {
        buffer->references = kIdle;
        link = &buffer->next;
      }
    }
  }
}

Buffer* Memory::allocate(size_t capacity, int32_t size_class) {
  const size_t total = capacity + kOverhead;
  void* allocation = total <= limit_ - held_ ? allocate_(context_, total) : nullptr;
  if (allocation == nullptr) {
    const size_t before = held_;
    trim();
    return held_ != before ? allocate(capacity, size_class) : nullptr;
  }
  held_ += total;

  const auto start = reinterpret_cast<uintptr_t>(allocation);
  char* data = static_cast<char*>(allocation) + (align_up(start + sizeof(Buffer)) - start);
  Buffer* buffer = reinterpret_cast<Buffer*>(data) - 1;
  *buffer = {allocation, capacity, nullptr, 0, 1, size_class};
  return buffer;
}

void Memory::deallocate(Buffer* buffer) {
  const size_t total = buffer->capacity + kOverhead;
  held_ -= total;
  deallocate_(context_, buffer->allocation, total);
}

FORGE_END_COLD

}  // namespace forge::rt
