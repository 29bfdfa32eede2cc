#include "runtime/platform/float_mode.h"

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#elif defined(_M_ARM64) && !defined(__clang__)
#include <intrin.h>
#endif

namespace forge::rt {
namespace {

#if defined(__x86_64__) || defined(_M_X64)

// Flush to zero, denormals are zero, and every exception masked.
constexpr uintptr_t kMode = 0x8000 | 0x0040 | 0x1f80;

uintptr_t read_mode() {
  return _mm_getcsr();
}

void write_mode(uintptr_t mode) {
  _mm_setcsr(static_cast<unsigned>(mode));
}

#elif defined(_M_ARM64) && !defined(__clang__)

constexpr uintptr_t kMode = uintptr_t{1} << 24;  // flush to zero
constexpr int kFpcr = 0x5a20;                    // winnt.h's ARM64_FPCR

uintptr_t read_mode() {
  return static_cast<uintptr_t>(_ReadStatusReg(kFpcr));
}

void write_mode(uintptr_t mode) {
  _WriteStatusReg(kFpcr, static_cast<__int64>(mode));
}

#elif defined(__aarch64__)

constexpr uintptr_t kMode = uintptr_t{1} << 24;  // flush to zero

uintptr_t read_mode() {
  uintptr_t mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}

void write_mode(uintptr_t mode) {
  __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

#elif defined(__arm__) && defined(__ARM_FP)

constexpr uintptr_t kMode = uintptr_t{1} << 24;  // flush to zero

uintptr_t read_mode() {
  uintptr_t mode = 0;
  __asm__ volatile("vmrs %0, fpscr" : "=r"(mode));
  return mode;
}

void write_mode(uintptr_t mode) {
  __asm__ volatile("vmsr fpscr, %0" : : "r"(mode) : "memory");
}

#else

// RISC-V and WebAssembly cannot flush denormals.
constexpr uintptr_t kMode = 0;

uintptr_t read_mode() {
  return 0;
}

void write_mode(uintptr_t /*mode*/) {}

#endif

}  // namespace

FloatMode::FloatMode() : saved_(read_mode()) {
  write_mode(kMode);
}

FloatMode::~FloatMode() {
  write_mode(saved_);
}

}  // namespace forge::rt
