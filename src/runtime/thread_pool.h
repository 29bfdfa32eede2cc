#pragma once

#include <atomic>

#include "runtime/memory.h"
#include "runtime/platform/thread.h"
#include "runtime/status.h"

namespace forge::rt {

// Splits a loop between the calling thread and the workers. Each starts on the same share of every
// loop, where the step before has left its data in that core's cache, and then helps the others.
// A worker spins briefly after a job, as the next step's is usually microseconds away, and then
// sleeps on nsync. The caller never waits for a worker that has not begun.
class ThreadPool {
 public:
  using Work = void (*)(const void* closure, Dim begin, Dim end, int worker);

  // `threads` counts the caller. Call stop() afterwards, even if this fails.
  Status start(int threads, Memory& memory);
  void stop(Memory& memory);

  int threads() const { return worker_count_ + 1; }
  void run(Dim count, Dim cost, const void* closure, Work work);
  // Has threads spin for longer, while the caller knows that many short jobs follow each other.
  void keep_awake(bool is_wanted) {
    spins_.store(is_wanted ? 16 * kSpins : kSpins, std::memory_order_relaxed);
  }

 private:
  // Some tens of microseconds.
  static constexpr int kSpins = 4000;

  // The caller moves a worker from idle or asleep to invited, back to idle, and from busy to
  // awaited. The worker makes the other moves.
  enum class State : int { idle, asleep, invited, busy, awaited, stopping };

  // The chunks [first, last) that nobody has taken. The owner takes from the front.
  class Share {
   public:
    void assign(Dim first, Dim last);
    // Takes half of what is left, or gives false.
    bool take(bool from_front, Dim& first, Dim& last);

   private:
    std::atomic<uint32_t> ends_{0};
  };

  struct Job {
    const void* closure;
    Work work;
    Dim count;
    int chunks;
    int threads;
  };

  // All that a worker needs to begin comes in one cache line.
  struct alignas(kAlignment) Worker {
    std::atomic<State> state{State::idle};
    Share share;
    Job job{};
    ThreadPool* pool = nullptr;
    int index = 0;
    Semaphore wake;
    Thread thread;
  };

  static void serve(void* argument);
  static void signal(Worker& worker, State state);
  void await(Worker& worker);
  void take_chunks(const Job& job, int worker);

  Buffer* storage_ = nullptr;
  Worker* workers_ = nullptr;
  int worker_count_ = 0;
  std::atomic<int> spins_{kSpins};
  // The semaphore keeps the caller's share, which changes, off the cache line of the fields above.
  Semaphore finished_;
  Share callers_share_;
};

}  // namespace forge::rt
