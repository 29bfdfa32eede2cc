#include "runtime/platform/thread.h"

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#endif
#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#endif

// nsync's C flavour. Its own headers would put these in namespace nsync when read as C++.
extern "C" {
void nsync_mu_semaphore_init(void* semaphore);
void nsync_mu_semaphore_p(void* semaphore);
void nsync_mu_semaphore_v(void* semaphore);
}

namespace forge::rt {

#if defined(_WIN32)

bool Thread::start(void (*body)(void*), void* argument) {
  body_ = body;
  argument_ = argument;
  // Not a lambda, to which MinGW would give the wrong calling convention on 32-bit x86.
  struct Entry {
    static DWORD WINAPI run(void* self) {
      auto* thread = static_cast<Thread*>(self);
      thread->body_(thread->argument_);
      return 0;
    }
  };
  handle_ = CreateThread(nullptr, 0, Entry::run, this, 0, nullptr);
  return handle_ != nullptr;
}

void Thread::join() {
  WaitForSingleObject(handle_, INFINITE);
  CloseHandle(handle_);
}

#elif defined(__wasm__)

bool Thread::start(void (*)(void*), void*) {
  return false;
}

void Thread::join() {}

#else

bool Thread::start(void (*body)(void*), void* argument) {
  body_ = body;
  argument_ = argument;
  const auto enter = [](void* self) -> void* {
    auto* thread = static_cast<Thread*>(self);
    thread->body_(thread->argument_);
    return nullptr;
  };
  return pthread_create(&handle_, nullptr, enter, this) == 0;
}

void Thread::join() {
  pthread_join(handle_, nullptr);
}

#endif

#if defined(__wasm__)

// With one thread, nobody waits.
Semaphore::Semaphore() : space_() {}
void Semaphore::wait() {}
void Semaphore::post() {}

#else

Semaphore::Semaphore() : space_() {
  nsync_mu_semaphore_init(static_cast<void*>(space_));
}

void Semaphore::wait() {
  nsync_mu_semaphore_p(static_cast<void*>(space_));
}

void Semaphore::post() {
  nsync_mu_semaphore_v(static_cast<void*>(space_));
}

#endif

void relax() {
#if defined(_MSC_VER) && !defined(__clang__) && defined(_M_X64)
  _mm_pause();
#elif defined(_MSC_VER) && !defined(__clang__) && defined(_M_ARM64)
  __isb(_ARM64_BARRIER_SY);
#elif defined(__x86_64__)
  __asm__ volatile("pause");
#elif defined(__aarch64__)
  __asm__ volatile("isb");  // `yield` takes no time at all on most cores
#endif
}

}  // namespace forge::rt
