#include "runtime/thread_pool.h"

#include <new>

#include "runtime/float_mode.h"

namespace forge::rt {
namespace {

// Some tens of microseconds.
constexpr int kSpins = 4000;
// Less arithmetic than this is done sooner than it is handed over.
constexpr Dim kLeastCostOfChunk = Dim{1} << 15;
// More than one, so that a slow or late core holds the others up less.
constexpr Dim kChunksForEachThread = 4;

}  // namespace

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

void ThreadPool::run(Dim count, Dim cost, const void* closure, Work work) {
  if (count <= 0) return;
  Dim chunks = dim_product(count, cost) / kLeastCostOfChunk;
  if (chunks > threads() * kChunksForEachThread) chunks = threads() * kChunksForEachThread;
  if (chunks > count) chunks = count;
  if (worker_count_ == 0 || chunks <= 1) {
    work(closure, 0, count, 0);
    return;
  }

  closure_ = closure;
  work_ = work;
  count_ = static_cast<size_t>(count);
  chunk_ = (count_ - 1) / static_cast<size_t>(chunks) + 1;
  next_.store(0, std::memory_order_relaxed);

  const int invited = chunks <= worker_count_ ? static_cast<int>(chunks) - 1 : worker_count_;
  for (int i = 0; i < invited; ++i) signal(workers_[i], State::invited);
  take_chunks(0);
  for (int i = 0; i < invited; ++i) await(workers_[i]);
}

void ThreadPool::serve(void* argument) {
  Worker& worker = *static_cast<Worker*>(argument);
  const FloatMode mode;
  for (int spins = 0;;) {
    State state = worker.state.load();
    if (state == State::stopping) return;
    if (state == State::invited) {
      if (!worker.state.compare_exchange_strong(state, State::busy)) continue;
      worker.pool->take_chunks(worker.index);
      if (worker.state.exchange(State::idle) == State::awaited) worker.pool->finished_.post();
      spins = 0;
    } else if (++spins < kSpins) {
      relax();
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
  for (int spins = 0; spins < kSpins; ++spins) {
    if (worker.state.load() != State::busy) return;
    relax();
  }
  state = State::busy;
  if (worker.state.compare_exchange_strong(state, State::awaited)) finished_.wait();
}

void ThreadPool::take_chunks(int worker) {
  for (;;) {
    const size_t begin = next_.fetch_add(chunk_, std::memory_order_relaxed);
    if (begin >= count_) return;
    const size_t end = count_ - begin > chunk_ ? begin + chunk_ : count_;
    work_(closure_, static_cast<Dim>(begin), static_cast<Dim>(end), worker);
  }
}

}  // namespace forge::rt
