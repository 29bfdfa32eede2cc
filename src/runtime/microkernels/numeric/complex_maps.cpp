#include "runtime/microkernels/numeric/complex_maps.h"

#include "runtime/microkernels/numeric/angles.h"
#include "runtime/microkernels/numeric/pairs.h"

namespace forge::rt::FORGE_ISA {
namespace {

template <typename Function>
FORGE_INLINE void map_complexes(const c64* in, c64* out, Dim count, Function function) {
  for (Dim i = 0; i < count; i += Complexes::kLanes) {
    const Complexes z = FloatPairs::load(&in[i].re, count - i).widened();
    FloatPairs::narrowed(function(z)).store(&out[i].re, count - i);
  }
}

template <typename Function>
FORGE_INLINE void map_to_reals(const c64* in, float* out, Dim count, Function function) {
  constexpr Dim kBlock = 128;
  double reals[kBlock];
  for (Dim first = 0; first < count; first += kBlock) {
    const Dim some = smaller(kBlock, count - first);
    for (Dim i = 0; i < some; i += Complexes::kLanes) {
      function(FloatPairs::load(&in[first + i].re, some - i).widened()).store(reals + i);
    }
    for (Dim i = 0; i < some; ++i) out[first + i] = static_cast<float>(reals[i]);
  }
}

// The squares are exact, so this is the same with and without fused multiply-adds.
FORGE_INLINE Complexes::Part squared_norm(Complexes z) {
  return madd(z.re, z.re, z.im * z.im);
}

FORGE_INLINE Complexes::Part norm_of(Complexes z) {
  constexpr double kInfinity = Real<double>::kInfinity;
  const auto is_infinite = (magnitude(z.re) == kInfinity) | (magnitude(z.im) == kInfinity);
  return where(is_infinite, kInfinity, square_root(squared_norm(z)));
}

}  // namespace

void complex_exp(const c64* in, c64* out, Dim count) {
  map_complexes(in, out, count, [](Complexes z) {
    const Complexes::Part size = vector_exp(z.re);
    return Complexes{size * vector_cos(z.im), where(z.im == 0, z.im, size * vector_sin(z.im))};
  });
}

void complex_log(const c64* in, c64* out, Dim count) {
  map_complexes(in, out, count, [](Complexes z) {
    return Complexes{vector_log(squared_norm(z)) * 0.5, vector_atan2(z.im, z.re)};
  });
}

void complex_sqrt(const c64* in, c64* out, Dim count) {
  map_complexes(in, out, count, [](Complexes z) {
    const Complexes::Part big = square_root((magnitude(z.re) + square_root(squared_norm(z))) * 0.5);
    const Complexes::Part small = where(big == 0, 0, magnitude(z.im) / (big + big));
    return Complexes{where(z.re < 0, small, big), where(z.re < 0, big, small) ^ sign_of(z.im)};
  });
}

void complex_sign(const c64* in, c64* out, Dim count) {
  map_complexes(in, out, count, [](Complexes z) {
    const Complexes::Part norm = norm_of(z);
    const Complexes::Part inverse = 1 / norm;
    return Complexes{where(norm == 0, 0, z.re * inverse), where(norm == 0, 0, z.im * inverse)};
  });
}

void complex_abs(const c64* in, float* out, Dim count) {
  map_to_reals(in, out, count, [](Complexes z) { return norm_of(z); });
}

void complex_angle(const c64* in, float* out, Dim count) {
  map_to_reals(in, out, count, [](Complexes z) { return vector_atan2(z.im, z.re); });
}

}  // namespace forge::rt::FORGE_ISA
