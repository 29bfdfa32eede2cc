#include "harness.h"

namespace forge::rt {

std::vector<Isa> isas_to_test() {
  return {Isa::avx512};
}

}  // namespace forge::rt
