#include "harness.h"

namespace forge::rt {

std::vector<CpuFeatures> cpus_to_test() {
  return {CpuFeatures::avx512, CpuFeatures::avx512 | CpuFeatures::avx512_vnni};
}

}  // namespace forge::rt
