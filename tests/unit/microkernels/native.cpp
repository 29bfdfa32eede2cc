#include "harness.h"

namespace forge::rt {

std::vector<CpuFeatures> cpus_to_test() {
  std::vector<CpuFeatures> cpus;
  for (const CpuFeatures cpu : {CpuFeatures::reference, CpuFeatures::none, CpuFeatures::avx2,
                                CpuFeatures::avx2 | CpuFeatures::avx512}) {
    if (is_reference(cpu) || has_all(detect_cpu_features(), cpu)) cpus.push_back(cpu);
  }
  return cpus;
}

}  // namespace forge::rt
