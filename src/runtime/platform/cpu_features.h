#pragma once

#include <cstdint>

namespace forge::rt {

// Which copy of the tuned routines runs. Each file in runtime/microkernels/ is compiled once for
// each instruction set of the target, with FORGE_ISA set to one of these names.
enum class Isa : int32_t {
  plain,  // none: the reference loops, inside forge only
  base,   // what the profile guarantees: SSE2, NEON, or scalar code
  avx2,   // with FMA
  avx512,
};

// The widest that this processor and its operating system support.
Isa best_isa();

}  // namespace forge::rt
