#pragma once

#include <limits>

#include "runtime/microkernels/numeric/polynomials.h"
#include "runtime/microkernels/numeric/vector.h"

// Exponentials and logarithms of a Vector, and the functions that follow from them.
namespace forge::rt::FORGE_ISA {

template <typename T>
constexpr T by_type(double for_float, double for_double) {
  return static_cast<T>(sizeof(T) == 4 ? for_float : for_double);
}

template <typename T>
struct Real {
  using Limits = std::numeric_limits<T>;
  static constexpr int kFractionBits = Limits::digits - 1;
  static constexpr T kBias = Limits::max_exponent - 1;
  static constexpr T kEpsilon = Limits::epsilon();
  static constexpr T kMinNormal = Limits::min();
  static constexpr T kMax = Limits::max();
  static constexpr T kInfinity = Limits::infinity();
  static constexpr T kNan = Limits::quiet_NaN();
  // A sum with this has no bits for a fraction, so its low ones are the other term, rounded.
  static constexpr T kRounder = by_type<T>(0x1.8p23, 0x1.8p52);
  // The first part is so short that its product with an exponent is exact.
  static constexpr T kLn2High = by_type<T>(0x1.62e4p-1, 0x1.62e42fefa4p-1);
  static constexpr T kLn2Low = by_type<T>(0x1.7f7d1cp-20, -0x1.8432a1b0e2634p-43);
  // Beyond these, even half of exp(x) is infinite, and exp(x) is zero.
  static constexpr T kMaxExponent = by_type<T>(90, 711);
  static constexpr T kMinExponent = by_type<T>(-105, -746);
};

constexpr double kPi = 3.14159265358979323846;
constexpr double kLn2 = 0.693147180559945309417;

template <typename T, int Terms>
FORGE_INLINE Vector<T> horner(Vector<T> x, const T (&coefficients)[Terms]) {
  Vector<T> sum = coefficients[0];
  FORGE_UNROLL
  for (int i = 1; i < Terms; ++i) sum = madd(sum, x, coefficients[i]);
  return sum;
}

template <typename T, typename Polynomial>
FORGE_INLINE Vector<T> value_at(Vector<T> x, const Polynomial& polynomial) {
  if constexpr (sizeof(T) == 4) {
    return horner(x, polynomial.floats);
  } else {
    return horner(x, polynomial.doubles);
  }
}

// For a magnitude below a third of kRounder.
template <typename T>
FORGE_INLINE Vector<T> nearest_whole(Vector<T> x) {
  return (x + Real<T>::kRounder) - Real<T>::kRounder;
}

// For the exponent of a normal number.
template <typename T>
FORGE_INLINE Vector<T> two_to_the(Vector<T> n) {
  return shift_bits<Real<T>::kFractionBits>(n + (Real<T>::kRounder + Real<T>::kBias));
}

// An exponential as 2^twos (1 + rest).
template <typename T>
struct ExpParts {
  Vector<T> twos;
  Vector<T> rest;

  // Of x, within kMinExponent and kMaxExponent.
  static FORGE_INLINE ExpParts of(Vector<T> x) {
    const Vector<T> n = nearest_whole(x * (1 / kLn2));
    return reduced(n, madd(n, -Real<T>::kLn2Low, madd(n, -Real<T>::kLn2High, x)));
  }
  // Of a sum, without rounding it.
  static FORGE_INLINE ExpParts of(Vector<T> high, Vector<T> low) {
    const Vector<T> n = nearest_whole((high + low) * (1 / kLn2));
    return reduced(n, madd(n, -Real<T>::kLn2High, high) + madd(n, -Real<T>::kLn2Low, low));
  }
  static FORGE_INLINE ExpParts reduced(Vector<T> n, Vector<T> r) {
    return {n, madd(r * r, value_at(r, polynomials::kExp), r)};
  }

  // In two steps, as 2^twos itself may not be a normal number.
  FORGE_INLINE Vector<T> scale(Vector<T> x) const {
    const Vector<T> half = nearest_whole(twos * 0.5);
    return x * two_to_the(half) * two_to_the(twos - half);
  }
  FORGE_INLINE Vector<T> value() const { return scale(rest + 1); }
};

template <typename T>
FORGE_INLINE Vector<T> vector_exp(Vector<T> x) {
  return ExpParts<T>::of(at_most(at_least(x, Real<T>::kMinExponent), Real<T>::kMaxExponent))
      .value();
}

template <typename T>
FORGE_INLINE Vector<T> vector_expm1(Vector<T> x) {
  const auto parts = ExpParts<T>::of(at_most(at_least(x, -40), by_type<T>(89, 710)));
  const Vector<T> half = two_to_the(parts.twos - 1);
  return where(magnitude(x) < Real<T>::kEpsilon / 2, x, madd(half, parts.rest, half - 0.5) * 2);
}

// log(x 2^twos) + addend, for a positive and normal x, and a small addend.
template <typename T>
FORGE_INLINE Vector<T> log_of_normal(Vector<T> x, Vector<T> twos, Vector<T> addend) {
  using V = Vector<T>;
  constexpr T kRounder = Real<T>::kRounder;
  const V biased = (shift_bits<-Real<T>::kFractionBits>(x) | kRounder) - kRounder;
  const V significand = (x ^ (x & Real<T>::kInfinity)) | 1;
  const MaskOf<T> halves = significand > 1.4142135623730951;
  const V n = biased + where(halves, twos + (1 - Real<T>::kBias), twos - Real<T>::kBias);
  const V f = where(halves, significand * 0.5, significand) - 1;
  // log(1 + f) is 2 atanh(s), arranged so that f, which is exact, is its largest term.
  const V s = f / (f + 2);
  const V half_square = f * f * 0.5;
  const V series = madd(s * s, value_at(s * s, polynomials::kLog), half_square);
  const V small = madd(s, series, madd(n, Real<T>::kLn2Low, addend));
  return madd(n, Real<T>::kLn2High, f - (half_square - small));
}

// log(x) + addend
template <typename T>
FORGE_INLINE Vector<T> vector_log(Vector<T> x, Vector<T> addend = 0) {
  using V = Vector<T>;
  const MaskOf<T> is_tiny = x < Real<T>::kMinNormal;
  const V scaled = where(is_tiny, x * (1 / Real<T>::kEpsilon), x);
  const V result = log_of_normal(scaled, where(is_tiny, V(-Real<T>::kFractionBits), 0), addend);
  // A compiler may test x by its bits, which would not show that a subnormal has been flushed.
  const V otherwise =
      where(scaled == 0, V(-Real<T>::kInfinity), where(is_tiny, V(Real<T>::kNan), x));
  return where((scaled > 0) & (scaled < Real<T>::kInfinity), result, otherwise);
}

template <typename T>
FORGE_INLINE Vector<T> vector_log1p(Vector<T> x) {
  const Vector<T> sum = x + 1;
  const Vector<T> rounded_off = x - (sum - 1);
  return where(magnitude(x) < Real<T>::kEpsilon / 2, x, vector_log(sum, rounded_off / sum));
}

// erfc(x) exp(x^2), within the bounds of its polynomial.
template <typename T>
FORGE_INLINE Vector<T> scaled_erfc(Vector<T> x) {
  return value_at((x - 3) / (x + 3), polynomials::kErfc) / (x + 3);
}

}  // namespace forge::rt::FORGE_ISA
