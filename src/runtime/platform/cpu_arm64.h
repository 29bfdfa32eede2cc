#pragma once

// The features of an AArch64 processor, which only the system can tell. For cpu_features.cpp alone.

#if defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(_WIN32)
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#elif defined(__linux__)
#include <sys/auxv.h>
#endif

#include "runtime/platform/cpu_features.h"

namespace forge::rt::arm64 {

// What each system calls a feature. The numbers are spelled out, as older SDKs lack their names.
struct FeatureName {
  CpuFeatures feature;
  const char* sysctl;
  unsigned windows_feature;  // PF_ARM_V82_..._INSTRUCTIONS_AVAILABLE
  unsigned auxv_entry;       // AT_HWCAP or AT_HWCAP2
  unsigned auxv_bit;
};

constexpr FeatureName kFeatureNames[] = {
    {CpuFeatures::dotprod, "hw.optional.arm.FEAT_DotProd", 43, 16, 20},  // HWCAP_ASIMDDP
    {CpuFeatures::i8mm, "hw.optional.arm.FEAT_I8MM", 66, 26, 13},        // HWCAP2_I8MM
    {CpuFeatures::fp16, "hw.optional.arm.FEAT_FP16", 67, 16, 10},        // HWCAP_ASIMDHP
};

// A system that is too old to know the name says no.
inline bool is_present([[maybe_unused]] const FeatureName& name) {
#if defined(__APPLE__)
  int value = 0;
  size_t bytes = sizeof value;
  return sysctlbyname(name.sysctl, &value, &bytes, nullptr, 0) == 0 && value != 0;
#elif defined(_WIN32)
  return IsProcessorFeaturePresent(name.windows_feature) != 0;
#elif defined(__linux__)
  return (getauxval(name.auxv_entry) >> name.auxv_bit & 1) != 0;
#else
  return false;
#endif
}

inline CpuFeatures detect_features() {
  CpuFeatures found = CpuFeatures::none;
  for (const FeatureName& name : kFeatureNames) {
    if (is_present(name)) found |= name.feature;
  }
  return found;
}

}  // namespace forge::rt::arm64
