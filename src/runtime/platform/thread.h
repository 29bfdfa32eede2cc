#pragma once

#if !defined(_WIN32) && !defined(__wasm__)
#include <pthread.h>
#endif

namespace forge::rt {

#if defined(__wasm__)
constexpr bool kHasThreads = false;
#else
constexpr bool kHasThreads = true;
#endif

// The platform's thread, without the C++ library.
class Thread {
 public:
  // False when the system refuses. The Thread must not move while it runs.
  bool start(void (*body)(void*), void* argument);
  void join();

 private:
  void (*body_)(void*) = nullptr;
  void* argument_ = nullptr;
#if defined(_WIN32) || defined(__wasm__)
  void* handle_ = nullptr;
#else
  pthread_t handle_{};
#endif
};

// nsync's semaphore. Its mutexes and condition variables take waiters from an unchecked malloc
// and never free them, whereas this lives wholly inside its owner.
class Semaphore {
 public:
  Semaphore();
  void wait();
  void post();

 private:
  void* space_[32];  // as nsync's internal/sem.h lays it out
};

// Tells the core that this thread is spinning.
void relax();

}  // namespace forge::rt
