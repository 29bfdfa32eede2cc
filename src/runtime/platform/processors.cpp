#include "runtime/platform/processors.h"

#if defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#elif defined(__linux__)
#include <sys/syscall.h>
#include <unistd.h>
#elif !defined(__wasm__)
#include <unistd.h>
#endif

#include <cstdint>

#include "runtime/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

[[maybe_unused]] int count_bits(uintptr_t mask) {
  int count = 0;
  for (; mask != 0; mask &= mask - 1) ++count;
  return count;
}

}  // namespace

int available_processors() {
#if defined(_WIN32)
  // The masks describe one group of 64, and a process that nobody has confined may use every group.
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed != all) {
    return count_bits(allowed);
  }
  return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
#elif defined(__linux__)
  uintptr_t masks[128 / sizeof(uintptr_t)] = {};  // as large as a cpu_set_t
  if (syscall(SYS_sched_getaffinity, 0, sizeof masks, masks) < 0) return 0;
  int count = 0;
  for (const uintptr_t mask : masks) count += count_bits(mask);
  return count;
#elif defined(__wasm__)
  return 1;
#else
  const long count = sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? static_cast<int>(count) : 0;
#endif
}

}  // namespace forge::rt

FORGE_END_COLD
