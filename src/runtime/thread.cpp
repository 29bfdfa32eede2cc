#include "runtime/thread.h"

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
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
  const auto enter = [](void* self) -> DWORD {
    auto* thread = static_cast<Thread*>(self);
    thread->body_(thread->argument_);
    return 0;
  };
  handle_ = CreateThread(nullptr, 0, enter, this, 0, nullptr);
  return handle_ != nullptr;
}

void Thread::join() {
  WaitForSingleObject(handle_, INFINITE);
  CloseHandle(handle_);
}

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

Semaphore::Semaphore() : space_() {
  nsync_mu_semaphore_init(static_cast<void*>(space_));
}

void Semaphore::wait() {
  nsync_mu_semaphore_p(static_cast<void*>(space_));
}

void Semaphore::post() {
  nsync_mu_semaphore_v(static_cast<void*>(space_));
}

void relax() {
#if defined(__x86_64__)
  __asm__ volatile("pause");
#elif defined(__aarch64__)
  __asm__ volatile("isb");  // `yield` takes no time at all on most cores
#endif
}

}  // namespace forge::rt
