#include "harness.h"

namespace forge::rt {

std::vector<CpuFeatures> cpus_to_test() {
  std::vector<CpuFeatures> cpus;
  using enum CpuFeatures;
  for (const CpuFeatures cpu : {reference, none, avx2, avx2 | avx512, avx2 | avx512 | avx512_vnni,
                                dotprod, dotprod | i8mm}) {
    if (is_reference(cpu) || has_all(detect_cpu_features(), cpu)) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace forge::rt
