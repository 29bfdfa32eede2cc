#include "harness.h"

namespace forge::rt {

std::vector<Isa> isas_to_test() {
  std::vector<Isa> isas;
  for (const Isa isa : {Isa::plain, Isa::base, Isa::avx2, Isa::avx512}) {
    if (isa <= best_isa()) isas.push_back(isa);
  }
  return isas;
}

}  // namespace forge::rt
