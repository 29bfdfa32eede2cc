#pragma once

#include "runtime/microkernels/simd.h"

// Transcendental functions of a packet, each good to a few units in the last place, for small
// arguments too, and to five digits in tails that fall towards zero. NaN gives NaN.
namespace forge::rt::FORGE_ISA {

using Eigen::internal::pabs;
using Eigen::internal::pcmp_lt;
using Eigen::internal::pnegate;
using Eigen::internal::pselect;

// The coefficients start with that of the highest power.
template <typename... Rest>
FORGE_INLINE Packet polynomial(Packet x, float first, Rest... rest) {
  Packet sum = splat(first);
  ((sum = pmadd(sum, x, splat(rest))), ...);
  return sum;
}

FORGE_INLINE Packet exponential(Packet x) {
#if defined(EIGEN_VECTORIZE)
  // Eigen's pexp() for AVX-512 never overflows to infinity.
  return Eigen::internal::pexp_float(x);
#else
  return Eigen::internal::pexp(x);
#endif
}

constexpr float kLog2E = 1.44269504F;

// For x in [-0.5, 0.5].
FORGE_INLINE Packet power_of_fraction(Packet x) {
  return polynomial(x, 0.00132647288F, 0.00967151394F, 0.0555073375F, 0.240222421F, 0.693146978F,
                    1.F);
}

#if defined(EIGEN_VECTORIZE_AVX512DQ)
// These two instructions cope with any size, infinities too.
FORGE_INLINE Packet power_of_two(Packet x) {
  const Packet fraction = _mm512_reduce_ps(x, _MM_FROUND_TO_NEAREST_INT);
  return _mm512_scalef_ps(power_of_fraction(fraction), psub(x, fraction));
}

FORGE_INLINE Packet one_plus_power_of_two(Packet x) {
  return padd(power_of_two(x), splat(1));
}
#else
// The float whose exponent field is the low bits of x.
template <typename Floats>
FORGE_INLINE Floats low_bits_as_exponent(Floats x) {
#if defined(EIGEN_VECTORIZE)
  using Eigen::internal::preinterpret;
  using Bits = typename Eigen::internal::unpacket_traits<Floats>::integer_packet;
  return preinterpret<Floats>(Eigen::internal::plogical_shift_left<23>(preinterpret<Bits>(x)));
#else
  return Eigen::numext::bit_cast<float>(Eigen::numext::bit_cast<uint32_t>(x) << 23);
#endif
}

// 2^x + addend, for x in [-127, 128], whose ends stand for 0 and infinity. It takes half the
// operations of exponential(), which also serves the last binade at each end.
FORGE_INLINE Packet bounded_power_of_two(Packet x, Packet addend) {
  // The sum has no bits for a fraction, so its low ones are x, rounded, plus the exponent's bias.
  const Packet shift = splat(0x1.8p23F + 127);
  const Packet rounded = padd(x, shift);
  const Packet fraction = psub(x, psub(rounded, shift));
  return pmadd(power_of_fraction(fraction), low_bits_as_exponent(rounded), addend);
}

FORGE_INLINE Packet one_plus_power_of_two(Packet x) {
  return bounded_power_of_two(clamp(x, splat(-127), splat(128)), splat(1));
}

// For x up to 128.
FORGE_INLINE Packet power_of_two(Packet x) {
  return bounded_power_of_two(Eigen::internal::pmax(x, splat(-127)), splat(0));
}
#endif

FORGE_INLINE Packet sigmoid(Packet x) {
  return divide(splat(1), one_plus_power_of_two(pmul(x, splat(-kLog2E))));
}

FORGE_INLINE Packet swish(Packet x) {
  return divide(x, one_plus_power_of_two(pmul(x, splat(-kLog2E))));
}

FORGE_INLINE Packet hard_swish(Packet x) {
  return pmul(x, clamp(pmadd(x, splat(1.F / 6), splat(0.5F)), splat(0), splat(1)));
}

// The polynomial is a minimax fit to the binary logarithm of the normal distribution's tail.
FORGE_INLINE Packet gelu(Packet x) {
  const Packet tail =
      power_of_two(polynomial(pabs(x), -1.12363251e-6F, 4.88240529e-5F, -8.41939961e-4F,
                              8.21063951e-3F, -0.0534654299F, -0.458838618F, -1.15114986F, -1.F));
  return pmul(x, pselect(pcmp_lt(x, splat(0)), tail, psub(splat(1), tail)));
}

// (1 + tanh(u)) / 2 is sigmoid(2u).
FORGE_INLINE Packet gelu_tanh(Packet x) {
  constexpr float kSlope = -2 * 0.7978845608F * kLog2E;
  const Packet exponent = pmul(x, polynomial(pmul(x, x), kSlope * 0.044715F, kSlope));
  return divide(x, one_plus_power_of_two(exponent));
}

// tanh(log(1 + e)) is n / (n + 2) for n = e (e + 2).
FORGE_INLINE Packet mish(Packet x) {
  const Packet e = power_of_two(Eigen::internal::pmin(pmul(x, splat(kLog2E)), splat(30)));
  const Packet n = pmul(e, padd(e, splat(2)));
  return pmul(x, divide(n, padd(n, splat(2))));
}

// Near zero, where the closed form cancels, this and error_function() use their Taylor series.
FORGE_INLINE Packet hyperbolic_tangent(Packet x) {
  const Packet series = polynomial(pmul(x, x), 62.F / 2835, -17.F / 315, 2.F / 15, -1.F / 3, 1.F);
  const Packet closed =
      psub(splat(1), divide(splat(2), one_plus_power_of_two(pmul(x, splat(2 * kLog2E)))));
  return pselect(pcmp_lt(pabs(x), splat(0.3F)), pmul(x, series), closed);
}

// The tail is formula 7.1.26 of Abramowitz and Stegun.
FORGE_INLINE Packet error_function(Packet x) {
  constexpr float kSlope = 1.1283791671F;  // 2 / sqrt(pi)
  const Packet square = pmul(x, x);
  const Packet series = polynomial(square, -kSlope / 1320, kSlope / 216, -kSlope / 42, kSlope / 10,
                                   -kSlope / 3, kSlope);
  const Packet t = divide(splat(1), pmadd(pabs(x), splat(0.3275911F), splat(1)));
  const Packet tail =
      polynomial(t, 1.061405429F, -1.453152027F, 1.421413741F, -0.284496736F, 0.254829592F, 0.F);
  const Packet size = psub(splat(1), pmul(tail, exponential(pnegate(square))));
  return pselect(pcmp_lt(square, splat(0.3F)), pmul(x, series),
                 pselect(pcmp_lt(x, splat(0)), pnegate(size), size));
}

// max(x, 0) + log(1 + e) for e = exp(-|x|), where log(1 + e) = 2 atanh(s) for s = e / (2 + e).
FORGE_INLINE Packet soft_plus(Packet x) {
  const Packet e = exponential(pnegate(pabs(x)));
  const Packet s = divide(e, padd(e, splat(2)));
  const Packet series =
      polynomial(pmul(s, s), 2.F / 13, 2.F / 11, 2.F / 9, 2.F / 7, 2.F / 5, 2.F / 3, 2.F);
  return pmadd(s, series, pselect(pcmp_lt(x, splat(0)), splat(0), x));
}

}  // namespace forge::rt::FORGE_ISA
