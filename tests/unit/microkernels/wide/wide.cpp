#include "harness.h"

namespace forge::rt {

std::vector<CpuFeatures> cpus_to_test() {
  return {CpuFeatures::avx512};
}

}  // namespace forge::rt
