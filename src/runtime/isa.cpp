#include "runtime/isa.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace forge::rt {

#if defined(__x86_64__)

Isa best_isa() {
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  if (__get_cpuid(1, &a, &b, &c, &d) == 0 || !has(c, bit_OSXSAVE | bit_AVX | bit_FMA)) {
    return Isa::base;
  }

  // The registers that the operating system saves when it switches threads.
  constexpr unsigned kYmmState = 0x06;
  constexpr unsigned kZmmState = 0xe6;
  unsigned saved = 0;
  __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));

  if (__get_cpuid_count(7, 0, &a, &b, &c, &d) == 0 || !has(b, bit_AVX2) || !has(saved, kYmmState)) {
    return Isa::base;
  }
  const bool wide = has(b, bit_AVX512F | bit_AVX512DQ | bit_AVX512VL | bit_AVX512BW);
  return wide && has(saved, kZmmState) ? Isa::avx512 : Isa::avx2;
}

#else

Isa best_isa() {
  return Isa::base;
}

#endif

}  // namespace forge::rt
