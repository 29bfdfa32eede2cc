#include "runtime/isa.h"

#if defined(_M_X64) && !defined(__clang__)
#include <intrin.h>
#endif

namespace forge::rt {

#if defined(__x86_64__) || defined(_M_X64)

namespace {

struct Registers {
  unsigned a, b, c, d;
};

#if defined(_M_X64) && !defined(__clang__)

Registers cpuid(int leaf) {
  int found[4];
  __cpuidex(found, leaf, 0);
  return {unsigned(found[0]), unsigned(found[1]), unsigned(found[2]), unsigned(found[3])};
}

unsigned saved_state() {
  return static_cast<unsigned>(_xgetbv(0));
}

#else

Registers cpuid(int leaf) {
  Registers found{};
  __asm__("cpuid" : "=a"(found.a), "=b"(found.b), "=c"(found.c), "=d"(found.d) : "a"(leaf), "c"(0));
  return found;
}

// The registers that the operating system saves when it switches threads.
unsigned saved_state() {
  Registers found{};
  // Volatile, as it faults if it is moved ahead of the check for OSXSAVE.
  __asm__ volatile("xgetbv" : "=a"(found.a), "=d"(found.d) : "c"(0));
  return found.a;
}

#endif

constexpr int kBasicLeaf = 1;
constexpr unsigned kFmaOsxsaveAvx = 1U << 12 | 1U << 27 | 1U << 28;  // in its C
constexpr int kExtendedLeaf = 7;
constexpr unsigned kAvx2 = 1U << 5;  // in its B, as the next is
constexpr unsigned kAvx512FDqBwVl = 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31;
constexpr unsigned kYmmState = 0x06;
constexpr unsigned kZmmState = 0xe6;

bool has(unsigned bits, unsigned wanted) {
  return (bits & wanted) == wanted;
}

}  // namespace

Isa best_isa() {
  if (cpuid(0).a < kExtendedLeaf || !has(cpuid(kBasicLeaf).c, kFmaOsxsaveAvx)) return Isa::base;
  const unsigned features = cpuid(kExtendedLeaf).b;
  const unsigned saved = saved_state();
  if (!has(features, kAvx2) || !has(saved, kYmmState)) return Isa::base;
  return has(features, kAvx512FDqBwVl) && has(saved, kZmmState) ? Isa::avx512 : Isa::avx2;
}

#else

Isa best_isa() {
  return Isa::base;
}

#endif

}  // namespace forge::rt
