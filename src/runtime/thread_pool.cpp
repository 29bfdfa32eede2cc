#include "runtime/thread_pool.h"

#include <new>

#include "runtime/pieces.h"
#include "runtime/platform/cold.h"
#include "runtime/platform/config.h"
#include "runtime/platform/float_mode.h"

namespace forge::rt {
namespace {

// Less arithmetic than this is done sooner than it is handed over.
constexpr Dim kMinChunkCost = Dim{1} << 15;
// More than one, so that a slow or late core holds the others up less.
constexpr Dim kChunksPerThread = 4;
constexpr Dim kMaxChunks = 0x7fff;

}  // namespace

FORGE_BEGIN_COLD

Status ThreadPool::start(int threads, Memory& memory) {
  if (threads <= 1 || !kHasThreads) return Status::ok;
  storage_ = memory.acquire_exact(dim_product(threads - 1, sizeof(Worker)));
  if (storage_ == nullptr) return Status::out_of_memory;
  workers_ = static_cast<Worker*>(storage_->data());
  for (; worker_count_ < threads - 1; ++worker_count_) {
    auto* worker = new (&workers_[worker_count_]) Worker;
    worker->pool = this;
    worker->index = worker_count_ + 1;
    if (!worker->thread.start(serve, worker)) return Status::system_error;
  }
  return Status::ok;
}

void ThreadPool::stop(Memory& memory) {
  while (worker_count_ > 0) {
    Worker& worker = workers_[--worker_count_];
    signal(worker, State::stopping);
    worker.thread.join();
  }
  memory.release(storage_);
  storage_ = nullptr;
}

FORGE_END_COLD

// Or each kernel of a small library gets a copy.
[[gnu::noinline]] FORGE_COMPACT void ThreadPool::run(Dim count, Dim cost, const void* closure,
                                                     Work work) {
  if (count <= 0) return;
  Dim chunks = dim_product(count, cost) / kMinChunkCost;
  for (const Dim limit : {threads() * kChunksPerThread, count, kMaxChunks}) {
    if (chunks > limit) chunks = limit;
  }
  if (worker_count_ == 0 || chunks <= 1) {
    work(closure, 0, count, 0);
    return;
  }

  const int used = chunks < threads() ? static_cast<int>(chunks) : threads();
  const Dim each = chunks / used;
  const Job job{closure, work, count, static_cast<int>(each) * used, used};
  callers_share_.assign(0, each);
  for (int i = 1; i < used; ++i) {
    Worker& worker = workers_[i - 1];
    worker.job = job;
    worker.share.assign(i * each, (i + 1) * each);
    signal(worker, State::invited);
  }
  take_chunks(job, 0);
  for (int i = 1; i < used; ++i) await(workers_[i - 1]);
}

void ThreadPool::serve(void* argument) {
  Worker& worker = *static_cast<Worker*>(argument);
  const FloatMode mode;
  for (int spins = 0;;) {
    State state = worker.state.load();
    if (state == State::stopping) return;
    if (state == State::invited) {
      if (!worker.state.compare_exchange_strong(state, State::busy)) continue;
      worker.pool->take_chunks(worker.job, worker.index);
      if (worker.state.exchange(State::idle) == State::awaited) worker.pool->finished_.post();
      spins = 0;
    } else if (++spins < worker.pool->spins_.load(std::memory_order_relaxed)) {
      cpu_relax();
    } else if (worker.state.compare_exchange_strong(state, State::asleep)) {
      worker.wake.wait();
      spins = 0;
    }
  }
}

void ThreadPool::signal(Worker& worker, State state) {
  if (worker.state.exchange(state) == State::asleep) worker.wake.post();
}

void ThreadPool::await(Worker& worker) {
  State state = State::invited;
  if (worker.state.compare_exchange_strong(state, State::idle)) return;
  for (int spins = spins_.load(std::memory_order_relaxed); spins > 0; --spins) {
    if (worker.state.load() != State::busy) return;
    cpu_relax();
  }
  state = State::busy;
  if (worker.state.compare_exchange_strong(state, State::awaited)) finished_.wait();
}

// The caller and the workers share one copy.
[[gnu::noinline]] void ThreadPool::take_chunks(const Job& job, int worker) {
  int owner = worker;
  do {
    Share& share = owner == 0 ? callers_share_ : workers_[owner - 1].share;
    Dim first = 0;
    Dim last = 0;
    while (share.take(owner == worker, first, last)) {
      job.work(job.closure, piece_start(job.count, job.chunks, first),
               piece_start(job.count, job.chunks, last), worker);
    }
    owner = owner + 1 < job.threads ? owner + 1 : 0;
  } while (owner != worker);
}

// A worker that was invited earlier may take from a share as soon as it is assigned.
void ThreadPool::Share::assign(Dim first, Dim last) {
  ends_.store(static_cast<uint32_t>(first | last << 16), std::memory_order_relaxed);
}

bool ThreadPool::Share::take(bool from_front, Dim& first, Dim& last) {
  uint32_t ends = ends_.load(std::memory_order_relaxed);
  for (;;) {
    const uint32_t front = ends & 0xffff;
    const uint32_t back = ends >> 16;
    if (front == back) return false;
    const uint32_t half = (back - front + 1) / 2;
    const uint32_t rest = from_front ? ends + half : ends - (half << 16);
    if (!ends_.compare_exchange_weak(ends, rest, std::memory_order_relaxed)) continue;
    first = static_cast<Dim>(from_front ? front : back - half);
    last = first + static_cast<Dim>(half);
    return true;
  }
}

}  // namespace forge::rt
