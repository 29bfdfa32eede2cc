#include "runtime/microkernels/numeric/roundings.h"

#include <math.h>

// The compiler vectorises these loops, so a first build need not read Eigen for them.
namespace forge::rt::FORGE_ISA {
namespace {

template <typename T>
T unit_or_zero(T x) {
  const T if_positive = x > 0 ? 1 : x;
  return (x < 0 ? -1 : if_positive) + 0;
}

}  // namespace

#define FORGE_DEFINE_LOOPS(name, of_float, of_double)             \
  void name##_floats(const float* in, float* out, Dim count) {    \
    for (Dim i = 0; i < count; ++i) out[i] = of_float(in[i]);     \
  }                                                               \
  void name##_doubles(const double* in, double* out, Dim count) { \
    for (Dim i = 0; i < count; ++i) out[i] = of_double(in[i]);    \
  }

FORGE_DEFINE_LOOPS(floor, ::floorf, ::floor)
FORGE_DEFINE_LOOPS(ceil, ::ceilf, ::ceil)
FORGE_DEFINE_LOOPS(trunc, ::truncf, ::trunc)
FORGE_DEFINE_LOOPS(rint, ::rintf, ::rint)
FORGE_DEFINE_LOOPS(sqrt, ::sqrtf, ::sqrt)
FORGE_DEFINE_LOOPS(rsqrt, 1 / ::sqrtf, 1 / ::sqrt)
FORGE_DEFINE_LOOPS(sign, unit_or_zero, unit_or_zero)

}  // namespace forge::rt::FORGE_ISA
