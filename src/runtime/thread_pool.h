#pragma once

#include <atomic>

#include "runtime/memory.h"
#include "runtime/status.h"
#include "runtime/thread.h"

namespace forge::rt {

// Splits a loop between the calling thread and the workers, which take chunks as they come free.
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

 private:
  // The caller moves a worker from idle or asleep to invited, back to idle, and from busy to
  // awaited. The worker makes the other moves.
  enum class State : int { idle, asleep, invited, busy, awaited, stopping };

  struct alignas(kAlignment) Worker {
    std::atomic<State> state{State::idle};
    ThreadPool* pool = nullptr;
    int index = 0;
    Semaphore wake;
    Thread thread;
  };

  static void serve(void* argument);
  static void signal(Worker& worker, State state);
  void await(Worker& worker);
  void take_chunks(int worker);

  Buffer* storage_ = nullptr;
  Worker* workers_ = nullptr;
  int worker_count_ = 0;
  Semaphore finished_;

  const void* closure_ = nullptr;
  Work work_ = nullptr;
  size_t count_ = 0;
  size_t chunk_ = 0;
  std::atomic<size_t> next_{0};
};

}  // namespace forge::rt
