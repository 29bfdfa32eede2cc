#pragma once

#include "runtime/microkernels/numeric/vector.h"

namespace forge::rt::FORGE_ISA {

// Complex numbers in float64, one in each lane.
struct Complexes {
  using Part = Vector<double>;
  static constexpr int kLanes = Part::kLanes;

  Part re;
  Part im;

  FORGE_INLINE Complexes operator+(const Complexes& z) const { return {re + z.re, im + z.im}; }
  FORGE_INLINE Complexes operator-(const Complexes& z) const { return {re - z.re, im - z.im}; }
  FORGE_INLINE Complexes plus_times(const Complexes& z, double factor) const {
    return {madd(z.re, factor, re), madd(z.im, factor, im)};
  }
  FORGE_INLINE Complexes plus_i_times(const Complexes& z) const { return {re - z.im, im + z.re}; }
  FORGE_INLINE Complexes minus_i_times(const Complexes& z) const { return {re + z.im, im - z.re}; }
};

// As many pairs of floats. Each is held as the bits of a double, so that it moves as one lane.
struct FloatPairs {
  static constexpr int kLanes = Complexes::kLanes;

  Vector<double> bits;

  static FORGE_INLINE FloatPairs load(const float* from, Dim count = kLanes) {
    FloatPairs pairs{0};
    if (count >= kLanes) {
      std::memcpy(&pairs.bits.raw, from, sizeof bits);
    } else {
      std::memcpy(&pairs.bits.raw, from, count * sizeof(double));
    }
    return pairs;
  }
  FORGE_INLINE void store(float* to, Dim count = kLanes) const {
    if (count >= kLanes) {
      std::memcpy(to, &bits.raw, sizeof bits);
    } else {
      std::memcpy(to, &bits.raw, count * sizeof(double));
    }
  }

#if defined(__GNUC__) && (defined(EIGEN_VECTORIZE_AVX) || EIGEN_ARCH_ARM64)
  FORGE_INLINE Complexes widened() const {
    const auto widen = [](Words words) {
      const auto parts = Parts(__builtin_convertvector(words, HalfWords));
      return Vector<double>::of(Raw(__builtin_convertvector(parts, WideParts)));
    };
    return {widen(Words(bits.raw)), widen(Words(bits.raw) >> 32)};
  }
  static FORGE_INLINE FloatPairs narrowed(Complexes z) {
    const auto narrow = [](Vector<double> x) {
      return __builtin_convertvector(HalfWords(__builtin_convertvector(WideParts(x.raw), Parts)),
                                     Words);
    };
    return {Vector<double>::of(Raw(narrow(z.re) | narrow(z.im) << 32))};
  }

 private:
  using Raw = Vector<double>::Raw;
  using Words = uint64_t __attribute__((vector_size(8 * kLanes)));
  using HalfWords = uint32_t __attribute__((vector_size(4 * kLanes)));
  using WideParts = double __attribute__((vector_size(8 * kLanes)));
  using Parts = float __attribute__((vector_size(4 * kLanes)));
#else
  FORGE_INLINE Complexes widened() const {
    float floats[kLanes][2];
    store(floats[0]);
    double parts[2][kLanes];
    for (int i = 0; i < kLanes; ++i) {
      parts[0][i] = floats[i][0];
      parts[1][i] = floats[i][1];
    }
    return {Vector<double>::load(parts[0]), Vector<double>::load(parts[1])};
  }
  static FORGE_INLINE FloatPairs narrowed(Complexes z) {
    double parts[2][kLanes];
    z.re.store(parts[0]);
    z.im.store(parts[1]);
    float floats[kLanes][2];
    for (int i = 0; i < kLanes; ++i) {
      floats[i][0] = static_cast<float>(parts[0][i]);
      floats[i][1] = static_cast<float>(parts[1][i]);
    }
    return load(floats[0]);
  }
#endif
};

}  // namespace forge::rt::FORGE_ISA
