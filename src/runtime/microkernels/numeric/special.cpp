#include "runtime/microkernels/numeric/special.h"

#include "runtime/microkernels/numeric/angles.h"

namespace forge::rt::FORGE_ISA {
namespace {

using Doubles = Vector<double>;

// The asymptotic series below are exact to double precision from here on.
constexpr int kAsymptotic = 8;

// For the recurrence that takes a positive x to where the series serve.
struct Ascent {
  Doubles top;      // x + kAsymptotic, or x itself if it is there already
  Doubles product;  // of the numbers passed on the way
  Doubles slope;    // the product's derivative

  static FORGE_INLINE Ascent from(Doubles x) {
    Doubles product = x;
    Doubles slope = 1;
    FORGE_UNROLL
    for (int i = 1; i < kAsymptotic; ++i) {
      slope = madd(slope, x + i, product);
      product = product * (x + i);
    }
    const MaskOf<double> climbs = x < kAsymptotic;
    return {where(climbs, x + kAsymptotic, x), where(climbs, product, 1), where(climbs, slope, 0)};
  }
};

FORGE_INLINE Doubles vector_lgamma(Doubles x) {
  // B(2k) / (2k (2k - 1)), for Bernoulli's numbers.
  constexpr double kStirling[] = {-3617. / 122400, 1. / 156,  -691. / 360360, 1. / 1188,
                                  -1. / 1680,      1. / 1260, -1. / 360,      1. / 12};
  constexpr double kLogOfRootTwoPi = 0.918938533204672741780;
  // Nearer to zero, the two sides mirror each other.
  const MaskOf<double> reflects = x < -Real<double>::kEpsilon / 16;
  const Ascent ascent = Ascent::from(where(reflects, 1 - x, magnitude(x)));
  Doubles divisor = ascent.product;
  if (any_lane(reflects)) {
    const Doubles sine = magnitude(Quadrant<double>::of_half_turns(x).sin());
    divisor = where(reflects, divisor * kPi / sine, divisor);
  }
  const Doubles inverse = 1 / ascent.top;
  const Doubles series = madd(inverse, horner(inverse * inverse, kStirling), kLogOfRootTwoPi - 0.5);
  const Doubles result =
      madd(ascent.top - 0.5, vector_log(ascent.top) - 1, series) - vector_log(divisor);
  const MaskOf<double> is_infinite =
      (divisor == Real<double>::kInfinity) | (x == Real<double>::kInfinity);
  return where((x == 1) | (x == 2), Doubles(0),
               where(is_infinite, Real<double>::kInfinity, where(reflects, -result, result)));
}

FORGE_INLINE Doubles vector_digamma(Doubles x) {
  // B(2k) / 2k
  constexpr double kSeries[] = {-3617. / 8160, 1. / 12,  -691. / 32760, 1. / 132,
                                -1. / 240,     1. / 252, -1. / 120,     1. / 12};
  const MaskOf<double> reflects = x < 0;
  const Ascent ascent = Ascent::from(where(reflects, 1 - x, x));
  const Doubles inverse = 1 / ascent.top;
  const Doubles series = inverse * madd(inverse, horner(inverse * inverse, kSeries), 0.5);
  Doubles result = vector_log(ascent.top) - series - ascent.slope / ascent.product;
  if (any_lane(reflects)) {
    const Doubles tangent = Quadrant<double>::of_half_turns(x).tan();
    result =
        where(reflects, where(tangent == 0, Real<double>::kNan, result - kPi / tangent), result);
  }
  return where(x == 0, Real<double>::kNan, result);
}

void map_widened(const float* in, float* out, Dim count, void (*map)(const double*, double*, Dim)) {
  constexpr Dim kBlock = 256;
  double wide[kBlock];
  for (Dim first = 0; first < count; first += kBlock) {
    const Dim some = smaller(kBlock, count - first);
    for (Dim i = 0; i < some; ++i) wide[i] = in[first + i];
    map(wide, wide, some);
    for (Dim i = 0; i < some; ++i) out[first + i] = static_cast<float>(wide[i]);
  }
}

// The x > 2 at which erfc(x) is `tail`, by Newton's method on the logarithm.
template <typename T>
FORGE_NO_INLINE Vector<T> solve_erfc(Vector<T> tail) {
  constexpr double kHalfRootPi = 0.886226925452758013649;
  const Vector<T> depth = -vector_log(tail);
  Vector<T> x = square_root(depth - vector_log(depth * kPi) * 0.5);
  constexpr int kSteps = sizeof(T) == 4 ? 2 : 3;
  for (int step = 0; step < kSteps; ++step) {
    const Vector<T> scaled = scaled_erfc(x);
    x = madd((vector_log(scaled) - x * x + depth) * scaled, kHalfRootPi, x);
  }
  return where(tail == 0, Real<T>::kInfinity, x);
}

// Below this, the polynomial no longer serves.
constexpr double kFarTail = 0.00125;

// The x at which erf(x) is `body` and erfc(x) is `tail`: the smaller is the more exact.
template <bool HasFarTails, typename T>
FORGE_INLINE Vector<T> solve_erf(Vector<T> body, Vector<T> tail) {
  const Vector<T> central =
      body * value_at(-vector_log(tail * (2 - tail)) - 3, polynomials::kErfinv);
  if constexpr (HasFarTails) return where(tail < kFarTail, solve_erfc(tail), central);
  return central;
}

template <typename T>
FORGE_INLINE MaskOf<T> is_far_erf(Vector<T> y) {
  return 1 - magnitude(y) < kFarTail;
}

template <bool HasFarTails, typename T>
FORGE_INLINE Vector<T> vector_erfinv(Vector<T> y) {
  return solve_erf<HasFarTails>(magnitude(y), 1 - magnitude(y)) ^ sign_of(y);
}

template <typename T>
FORGE_INLINE Vector<T> both_tails(Vector<T> p) {
  return where(p < 0.5, p, 1 - p) * 2;
}

template <typename T>
FORGE_INLINE MaskOf<T> is_far_quantile(Vector<T> p) {
  return both_tails(p) < kFarTail;
}

template <bool HasFarTails, typename T>
FORGE_INLINE Vector<T> vector_ndtri(Vector<T> p) {
  const Vector<T> tail = both_tails(p);
  return (solve_erf<HasFarTails>(1 - tail, tail) * 1.41421356237309504880) ^ sign_of(p - 0.5);
}

template <typename T, typename Polynomial>
FORGE_INLINE Vector<T> bessel_curve(Vector<T> x, const Polynomial& polynomial) {
  const Vector<T> inverse = 1 / (magnitude(x) + 5);
  return value_at(madd(inverse, -10, 1), polynomial) / square_root(magnitude(x) + 5);
}

template <typename T>
FORGE_INLINE Vector<T> vector_i0e(Vector<T> x) {
  return bessel_curve(x, polynomials::kBesselI0);
}

template <typename T>
FORGE_INLINE Vector<T> vector_i1e(Vector<T> x) {
  const Vector<T> size = at_most(magnitude(x), Real<T>::kMax);
  return (bessel_curve(x, polynomials::kBesselI1) * (size / (size + 1))) ^ sign_of(x);
}

// By two halves, as the product is finite further than exp(|x|) is.
template <typename T>
FORGE_INLINE Vector<T> times_exp(Vector<T> scaled, Vector<T> x) {
  const Vector<T> root = vector_exp(magnitude(x) * 0.5);
  return scaled * root * root;
}

template <typename T>
FORGE_INLINE Vector<T> vector_i0(Vector<T> x) {
  return times_exp(vector_i0e(x), x);
}

template <typename T>
FORGE_INLINE Vector<T> vector_i1(Vector<T> x) {
  return times_exp(vector_i1e(x), x);
}

}  // namespace

FORGE_DEFINE_DOUBLES_MAP(lgamma, vector_lgamma)
FORGE_DEFINE_DOUBLES_MAP(digamma, vector_digamma)
FORGE_DEFINE_RARE_MAPS(erfinv, is_far_erf, vector_erfinv<false>, vector_erfinv<true>)
FORGE_DEFINE_RARE_MAPS(ndtri, is_far_quantile, vector_ndtri<false>, vector_ndtri<true>)
FORGE_DEFINE_REAL_MAPS(bessel_i0, vector_i0)
FORGE_DEFINE_REAL_MAPS(bessel_i1, vector_i1)
FORGE_DEFINE_REAL_MAPS(bessel_i0e, vector_i0e)
FORGE_DEFINE_REAL_MAPS(bessel_i1e, vector_i1e)

void lgamma_floats(const float* in, float* out, Dim count) {
  map_widened(in, out, count, lgamma_doubles);
}

void digamma_floats(const float* in, float* out, Dim count) {
  map_widened(in, out, count, digamma_doubles);
}

}  // namespace forge::rt::FORGE_ISA
