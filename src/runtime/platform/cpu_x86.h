#pragma once

// The features of an x86-64 processor, from CPUID. For cpu_features.cpp alone.

#if defined(_M_X64) && !defined(__clang__)
#include <intrin.h>
#endif
#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

#include "runtime/platform/cpu_features.h"

namespace forge::rt::x86 {

struct Registers {
  unsigned a, b, c, d;
};

#if defined(_M_X64) && !defined(__clang__)

inline Registers cpuid(int leaf) {
  int found[4];
  __cpuidex(found, leaf, 0);
  return {unsigned(found[0]), unsigned(found[1]), unsigned(found[2]), unsigned(found[3])};
}

inline unsigned saved_state() {
  return static_cast<unsigned>(_xgetbv(0));
}

#else

inline Registers cpuid(int leaf) {
  Registers found{};
  __asm__("cpuid" : "=a"(found.a), "=b"(found.b), "=c"(found.c), "=d"(found.d) : "a"(leaf), "c"(0));
  return found;
}

// The registers that the operating system saves when it switches threads.
inline unsigned saved_state() {
  Registers found{};
  // Volatile, as it faults if it is moved ahead of the check for OSXSAVE.
  __asm__ volatile("xgetbv" : "=a"(found.a), "=d"(found.d) : "c"(0));
  return found.a;
}

#endif

constexpr int kBasicLeaf = 1;
constexpr unsigned kFmaOsxsaveAvxF16c = 1U << 12 | 1U << 27 | 1U << 28 | 1U << 29;  // in its C
constexpr int kExtendedLeaf = 7;
constexpr unsigned kAvx2 = 1U << 5;  // in its B, as the next is
constexpr unsigned kAvx512FDqBwVl = 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31;
constexpr unsigned kAvx512Vnni = 1U << 11;  // in its C
constexpr unsigned kYmmState = 0x06;

inline bool has(unsigned bits, unsigned wanted) {
  return (bits & wanted) == wanted;
}

#ifdef __APPLE__

// Returns the number at `text`, and moves past the dot after it.
inline int take_number(const char*& text) {
  int number = 0;
  for (; *text >= '0' && *text <= '9'; ++text) number = number * 10 + (*text - '0');
  if (*text == '.') ++text;
  return number;
}

// macOS sets a thread's bits only once it has used the registers, so the kernel is asked. Before
// Darwin 21.3, which is macOS 12.2, a signal could corrupt the mask registers.
inline bool saves_zmm() {
  int is_enabled = 0;
  size_t flag_bytes = sizeof is_enabled;
  char release[32] = {};
  size_t release_bytes = sizeof release - 1;
  if (sysctlbyname("hw.optional.avx512f", &is_enabled, &flag_bytes, nullptr, 0) != 0 ||
      sysctlbyname("kern.osrelease", release, &release_bytes, nullptr, 0) != 0) {
    return false;
  }
  const char* text = release;
  const int major = take_number(text);
  return is_enabled != 0 && (major > 21 || (major == 21 && take_number(text) >= 3));
}

#else

inline bool saves_zmm() {
  constexpr unsigned kZmmState = 0xe6;
  return has(saved_state(), kZmmState);
}

#endif

inline CpuFeatures detect_features() {
  if (cpuid(0).a < kExtendedLeaf || !has(cpuid(kBasicLeaf).c, kFmaOsxsaveAvxF16c)) {
    return CpuFeatures::none;
  }
  const Registers extended = cpuid(kExtendedLeaf);
  if (!has(extended.b, kAvx2) || !has(saved_state(), kYmmState)) return CpuFeatures::none;

  CpuFeatures found = CpuFeatures::avx2;
  if (has(extended.b, kAvx512FDqBwVl) && saves_zmm()) {
    found |= CpuFeatures::avx512;
    if (has(extended.c, kAvx512Vnni)) found |= CpuFeatures::avx512_vnni;
  }
  return found;
}

}  // namespace forge::rt::x86
