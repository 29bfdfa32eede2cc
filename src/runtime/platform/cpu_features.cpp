#include "runtime/platform/cpu_features.h"

#if defined(FORGE_ARCH_X86_64)
#include "runtime/platform/cpu_x86.h"
#elif defined(FORGE_ARCH_ARM64) && defined(FORGE_DETECT_ARM_FEATURES)
#include "runtime/platform/cpu_arm64.h"
#endif

namespace forge::rt {

CpuFeatures detect_cpu_features() {
#if defined(FORGE_ARCH_X86_64)
  return x86::detect_features();
#elif defined(FORGE_ARCH_ARM64) && defined(FORGE_DETECT_ARM_FEATURES)
  return arm64::detect_features();
#else
  return CpuFeatures::none;
#endif
}

}  // namespace forge::rt

// For a library's entry file, through which `forge verify` learns which path it ran.
extern "C" uint32_t forge_cpu_features() {
  return static_cast<uint32_t>(forge::rt::detect_cpu_features());
}
