#include "runtime/memory.h"

#include <algorithm>
#include <atomic>
#include <catch2/catch.hpp>
#include <chrono>
#include <random>
#include <thread>
#include <vector>

#include "runtime/arena_layout.h"
#include "runtime/thread_pool.h"

namespace forge::rt {
namespace {

bool share_a_step(const BufferLifetime& a, const BufferLifetime& b) {
  return a.first_step <= b.last_step && b.first_step <= a.last_step;
}

TEST_CASE("buffers are aligned, large enough, and reused") {
  Memory memory({});
  for (Dim bytes = 0; bytes < 5000; bytes += 7) {
    Buffer* buffer = memory.acquire(bytes);
    REQUIRE(reinterpret_cast<uintptr_t>(buffer->data()) % kAlignment == 0);
    REQUIRE(static_cast<Dim>(buffer->capacity) >= bytes);
    REQUIRE(static_cast<Dim>(buffer->capacity) <= std::max<Dim>(64, bytes + bytes / 4));
    memory.release(buffer);
    REQUIRE(memory.acquire(bytes) == buffer);
    memory.release(buffer);
  }
  memory.trim();
  CHECK(memory.held() == 0);
}

TEST_CASE("idle buffers give way before the limit is reached") {
  forge_options options{};
  options.memory_limit = 10'000;
  Memory memory(options);
  Buffer* first = memory.acquire(6000);
  CHECK(memory.acquire(5000) == nullptr);
  memory.release(first);
  Buffer* second = memory.acquire(5000);
  CHECK(second != nullptr);
  CHECK(memory.acquire(kMaxDim) == nullptr);
  memory.release(second);
  memory.trim();
}

struct LifetimeList {
  void add(Dim bytes, uint32_t first_step, uint32_t last_step) {
    list.push_back({bytes, first_step, last_step});
    changes.resize(std::max<size_t>(changes.size(), last_step + 1));
  }
  BufferLifetimes lifetimes() {
    return {list.data(), list.size(), static_cast<uint32_t>(changes.size()), changes.data()};
  }

  std::vector<BufferLifetime> list;
  std::vector<Dim> changes;
};

TEST_CASE_METHOD(LifetimeList, "buffers that are in use at once do not overlap") {
  // The last count is past the one at which the layout stops sorting by size.
  const uint32_t count = GENERATE(1, 40, 300, 5000);
  std::mt19937 random(count);
  for (uint32_t step = 0; step < count; ++step) {
    const auto lifetime = static_cast<uint32_t>(random() % 8);
    add(static_cast<Dim>(random() % 3000), step, step + lifetime);
  }
  const Dim total = lay_out(lifetimes());
  CHECK(total >= peak_bytes(lifetimes()));
  CHECK(total <= Dim{2} * 8 * 3008);

  size_t faults = 0;
  for (size_t i = 0; i < count; ++i) {
    const BufferLifetime& a = list[i];
    faults += a.offset % 64 != 0 || a.offset + a.bytes > total ? 1 : 0;
    for (size_t j = i + 1; j < count && share_a_step(a, list[j]); ++j) {
      const BufferLifetime& b = list[j];
      faults += a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes ? 1 : 0;
    }
  }
  CHECK(faults == 0);
}

TEST_CASE_METHOD(LifetimeList, "a chain takes the room of its largest pair") {
  // Largest first, both ends would lie at 0, and the two between them one above the other.
  uint32_t step = 0;
  for (const Dim size : {5, 3, 3, 4}) {
    add(size * 1024, step, step + 1);
    ++step;
  }
  CHECK(peak_bytes(lifetimes()) == Dim{8} * 1024);
  CHECK(lay_out(lifetimes()) == Dim{8} * 1024);
}

TEST_CASE_METHOD(LifetimeList, "buffers too large to add up give a size that no allocator has") {
  for (int i = 0; i < 3; ++i) add(kMaxDim - i, 0, 0);
  CHECK(lay_out(lifetimes()) == kMaxDim);
}

TEST_CASE("the pool does each item once, whether its workers spin or sleep") {
  const int threads = GENERATE(1, 2, 5);
  Memory memory({});
  ThreadPool pool;
  REQUIRE(pool.start(threads, memory) == Status::ok);

  struct Job {
    std::vector<std::atomic<int>> visits;
    std::atomic<int> highest_worker{0};
  };
  for (Dim count = 0; count < 300; ++count) {
    Job job{std::vector<std::atomic<int>>(count)};
    pool.run(count, 1 << 20, &job, [](const void* closure, Dim begin, Dim end, int worker) {
      Job& shared = *static_cast<Job*>(const_cast<void*>(closure));
      for (Dim i = begin; i < end; ++i) ++shared.visits[i];
      if (worker > shared.highest_worker) shared.highest_worker = worker;
      if (begin % 50 == 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
    REQUIRE(std::ranges::all_of(job.visits, [](const auto& visits) { return visits == 1; }));
    REQUIRE(job.highest_worker < threads);
    if (count % 30 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  pool.stop(memory);
  CHECK(memory.held() == 0);
}

}  // namespace
}  // namespace forge::rt
