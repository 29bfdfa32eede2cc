#include "support/interrupt.h"

#include <atomic>
#include <csignal>
#include <stdexcept>

namespace forge {
namespace {

std::atomic<bool> interrupt_flag = false;

void set_interrupt_flag(int /*signal*/) {
  interrupt_flag = true;
}

}  // namespace

InterruptGuard::InterruptGuard()
    : previous_sigint_(std::signal(SIGINT, set_interrupt_flag)),
      previous_sigterm_(std::signal(SIGTERM, set_interrupt_flag)) {}

InterruptGuard::~InterruptGuard() {
  std::signal(SIGINT, previous_sigint_);
  std::signal(SIGTERM, previous_sigterm_);
  interrupt_flag = false;
}

bool InterruptGuard::is_interrupted() {
  return interrupt_flag;
}

void InterruptGuard::throw_if_interrupted() {
  if (interrupt_flag) throw_interrupted();
}

void throw_interrupted() {
  throw std::runtime_error("interrupted");
}

}  // namespace forge
