#pragma once

namespace forge {

// While one lives, Ctrl-C and SIGTERM only set a flag. Long work inside this process polls it and
// unwinds, which removes its scratch folders. run_process() does the same for a child's work.
class InterruptGuard {
 public:
  InterruptGuard();
  ~InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;

  static bool is_interrupted();
  static void throw_if_interrupted();

 private:
  using Handler = void (*)(int);

  Handler previous_sigint_ = nullptr;
  Handler previous_sigterm_ = nullptr;
};

// Throws no Error, which a caller might take for a tool's failure and go on.
[[noreturn]] void throw_interrupted();

}  // namespace forge
