#pragma once

// The features of an AArch64 processor, which only the system can tell. For cpu_features.cpp alone.
// Numbers are spelled out, as older SDKs lack their names. A system that is too old to know of a
// feature says no.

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

struct Answers {
  bool dotprod;
  bool i8mm;
  bool fp16;
};

#if defined(__APPLE__)

inline uint32_t setting(const char* name) {
  uint32_t value = 0;
  size_t bytes = sizeof value;
  return sysctlbyname(name, &value, &bytes, nullptr, 0) == 0 ? value : 0;
}

// The names came with iOS 15 and macOS 12. Two of the families that ran earlier systems have dot
// products, and none has i8mm.
inline Answers ask_system() {
  constexpr uint32_t kA13 = 0x462504d2;       // CPUFAMILY_ARM_LIGHTNING_THUNDER
  constexpr uint32_t kA14AndM1 = 0x1b588bb3;  // CPUFAMILY_ARM_FIRESTORM_ICESTORM
  const uint32_t family = setting("hw.cpufamily");
  if (family == kA13 || family == kA14AndM1) return {true, false, true};
  return {setting("hw.optional.arm.FEAT_DotProd") != 0, setting("hw.optional.arm.FEAT_I8MM") != 0,
          setting("hw.optional.arm.FEAT_FP16") != 0};
}

#elif defined(_WIN32)

// Windows told of SVE's i8mm before it told of NEON's, which that implies. It tells of float16
// only since 2025, but every processor that it runs on and that has dot products has that too.
inline Answers ask_system() {
  constexpr unsigned kDotProd = 43;  // PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE
  constexpr unsigned kSveI8mm = 57;  // PF_ARM_SVE_I8MM_INSTRUCTIONS_AVAILABLE
  constexpr unsigned kI8mm = 66;     // PF_ARM_V82_I8MM_INSTRUCTIONS_AVAILABLE
  constexpr unsigned kFp16 = 67;     // PF_ARM_V82_FP16_INSTRUCTIONS_AVAILABLE
  const auto has = [](unsigned feature) { return IsProcessorFeaturePresent(feature) != 0; };
  return {has(kDotProd), has(kI8mm) || has(kSveI8mm), has(kFp16) || has(kDotProd)};
}

#elif defined(__linux__)

// The kernel reports only what every core has.
inline Answers ask_system() {
  constexpr unsigned long kDotProd = 1UL << 20;  // HWCAP_ASIMDDP
  constexpr unsigned long kFp16 = 1UL << 10;     // HWCAP_ASIMDHP
  constexpr unsigned long kI8mm = 1UL << 13;     // HWCAP2_I8MM
  const unsigned long first = getauxval(16);     // AT_HWCAP
  const unsigned long second = getauxval(26);    // AT_HWCAP2
  return {(first & kDotProd) != 0, (second & kI8mm) != 0, (first & kFp16) != 0};
}

#else

inline Answers ask_system() {
  return {};
}

#endif

inline CpuFeatures detect_features() {
  const Answers has = ask_system();
  CpuFeatures found = CpuFeatures::none;
  if (has.dotprod) found |= CpuFeatures::dotprod;
  if (has.dotprod && has.i8mm) found |= CpuFeatures::i8mm;  // its copies use both
  if (has.fp16) found |= CpuFeatures::fp16;
  return found;
}

}  // namespace forge::rt::arm64
