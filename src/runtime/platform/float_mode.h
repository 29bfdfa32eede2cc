#pragma once

#include <cstdint>

namespace forge::rt {

// While one lives, this thread computes as TensorFlow does: it rounds to nearest, flushes
// denormals and traps nothing. The caller's mode returns afterwards.
class FloatMode {
 public:
  FloatMode();
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;
  ~FloatMode();

 private:
  uintptr_t saved_;
};

}  // namespace forge::rt
