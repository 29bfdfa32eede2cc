#include "runtime/microkernels/dispatch.h"

#include <catch2/catch.hpp>
#include <string>

// Two microkernels with different copies, each of which says which it is.
namespace forge::rt {

FORGE_MICROKERNEL(float_probe, (avx512, avx2), std::string& copy)
FORGE_MICROKERNEL(integer_probe, (avx512_vnni, avx2, i8mm, dotprod), std::string& copy)

#define FORGE_DEFINE_PROBE(feature, name) \
  void feature::name(std::string& copy) { \
    copy = #feature;                      \
  }

FORGE_DEFINE_PROBE(base, float_probe)
FORGE_DEFINE_PROBE(base, integer_probe)
#if defined(FORGE_ARCH_X86_64)
FORGE_DEFINE_PROBE(avx512, float_probe)
FORGE_DEFINE_PROBE(avx2, float_probe)
FORGE_DEFINE_PROBE(avx512_vnni, integer_probe)
FORGE_DEFINE_PROBE(avx2, integer_probe)
#elif defined(FORGE_ARCH_ARM64)
FORGE_DEFINE_PROBE(i8mm, integer_probe)
FORGE_DEFINE_PROBE(dotprod, integer_probe)
#endif

namespace {

std::string copies_picked_for(CpuFeatures cpu) {
  std::string for_floats;
  std::string for_integers;
  microkernel::float_probe(cpu)(for_floats);
  microkernel::integer_probe(cpu)(for_integers);
  return for_floats + " " + for_integers;
}

TEST_CASE("each microkernel picks the best of its own copies") {
  CHECK(copies_picked_for(CpuFeatures::none) == "base base");
#if defined(FORGE_ARCH_X86_64)
  CHECK(copies_picked_for(CpuFeatures::avx2) == "avx2 avx2");
  CHECK(copies_picked_for(CpuFeatures::avx2 | CpuFeatures::avx512) == "avx512 avx2");
  CHECK(copies_picked_for(CpuFeatures::avx2 | CpuFeatures::avx512 | CpuFeatures::avx512_vnni) ==
        "avx512 avx512_vnni");
  CHECK(copies_picked_for(CpuFeatures::dotprod | CpuFeatures::i8mm) == "base base");
#elif defined(FORGE_ARCH_ARM64)
  CHECK(copies_picked_for(CpuFeatures::dotprod) == "base dotprod");
  CHECK(copies_picked_for(CpuFeatures::dotprod | CpuFeatures::i8mm) == "base i8mm");
  CHECK(copies_picked_for(CpuFeatures::avx2) == "base base");
#endif
}

TEST_CASE("detection never asks for the reference loops") {
  CHECK(is_reference(CpuFeatures::reference));
  CHECK_FALSE(is_reference(detect_cpu_features()));
}

}  // namespace
}  // namespace forge::rt
