#pragma once

#include "runtime/microkernels/packet_group.h"

// Transcendental functions of a packet, each good to a few units in the last place, for small
// arguments too, and to five digits in tails that fall towards zero. NaN gives NaN.
namespace forge::rt::FORGE_ISA {

using Eigen::internal::pnegate;

// The coefficients start with that of the highest power.
template <typename... Rest>
FORGE_INLINE Packet polynomial(Packet x, float first, Rest... rest) {
  Packet sum = splat(first);
  ((sum = pmadd(sum, x, splat(rest))), ...);
  return sum;
}

template <typename Floats, int Count>
FORGE_INLINE Floats polynomial(const Floats& x, const Addend (&coefficients)[Count]) {
  Floats sum = splat(coefficients[0].copies[0]);
  FORGE_UNROLL
  for (int i = 1; i < Count; ++i) sum = pmadd(sum, x, coefficients[i]);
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

// 2^x, for x in [-0.5, 0.5].
constexpr Addend kPowerOfFraction[] = {0.00132647288F, 0.00967151394F, 0.0555073375F,
                                       0.240222421F,   0.693146978F,   1.F};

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

FORGE_INLINE PacketGroup low_bits_as_exponent(const PacketGroup& group) {
  return by_packet([](Packet x) { return low_bits_as_exponent(x); }, group);
}

// A sum with this has no bits for a fraction, so its low ones are the other term, rounded, plus an
// exponent's bias.
constexpr float kRoundingShift = 0x1.8p23F + 127;
constexpr Addend kAddRoundingShift = kRoundingShift;
constexpr Addend kAddOne = 1;

#if defined(EIGEN_VECTORIZE_AVX512DQ)
FORGE_INLINE Packet times_power_of_two(Packet x, Packet exponent) {
  return _mm512_scalef_ps(x, exponent);
}
FORGE_INLINE PacketGroup times_power_of_two(const PacketGroup& a, const PacketGroup& exponents) {
  return by_packet([](Packet x, Packet n) { return times_power_of_two(x, n); }, a, exponents);
}

// These two instructions cope with any size, infinities too.
template <typename Floats>
FORGE_INLINE Floats power_of_two(const Floats& x) {
  const Floats fraction =
      by_packet([](Packet one) { return _mm512_reduce_ps(one, _MM_FROUND_TO_NEAREST_INT); }, x);
  return times_power_of_two(polynomial(fraction, kPowerOfFraction), psub(x, fraction));
}

// 1 + 2^(-x * scale)
template <typename Floats>
FORGE_INLINE Floats logistic_divisor(const Floats& x, float scale) {
  return padd(power_of_two(pmul(x, splat(-scale))), splat(1));
}
#else
// For x up to 128. It takes half the operations of exponential(), which also serves the last binade
// at each end.
template <typename Floats>
FORGE_INLINE Floats power_of_two(const Floats& x) {
  const Floats bounded = at_least(x, splat(-127));
  const Floats rounded = padd(bounded, splat(kRoundingShift));
  const Floats fraction = psub(bounded, psub(rounded, splat(kRoundingShift)));
  return pmul(polynomial(fraction, kPowerOfFraction), low_bits_as_exponent(rounded));
}

// 1 + 2^(-x * scale), for a positive scale.
template <typename Floats>
FORGE_INLINE Floats logistic_divisor(const Floats& x, float scale) {
  // These ends stand for infinity and 0.
  const Floats bounded = clamp(x, splat(-128 / scale), splat(127 / scale));
  const Floats rounded = pmadd(bounded, splat(-scale), kAddRoundingShift);
  const Floats fraction = pmadd(bounded, splat(-scale), psub(splat(kRoundingShift), rounded));
  return pmadd(polynomial(fraction, kPowerOfFraction), low_bits_as_exponent(rounded), kAddOne);
}
#endif

// x / divisor, good to about two units in the last place, for a divisor from 1 to infinity.
template <typename Floats>
FORGE_INLINE Floats fast_divide(const Floats& x, const Floats& divisor) {
#if defined(EIGEN_VECTORIZE_NEON) && !defined(__APPLE__)
  // A Cortex core takes longer to divide than to refine an estimate twice by Newton's method.
  const auto step = [](Packet a, Packet b) -> Packet { return vrecpsq_f32(a, b); };
  Floats inverse = by_packet([](Packet a) -> Packet { return vrecpeq_f32(a); }, divisor);
  inverse = pmul(inverse, by_packet(step, divisor, inverse));
  inverse = pmul(inverse, by_packet(step, divisor, inverse));
  return pmul(x, inverse);
#else
  return divide(x, divisor);
#endif
}

template <typename Floats>
FORGE_INLINE Floats sigmoid(const Floats& x) {
  return fast_divide<Floats>(splat(1), logistic_divisor(x, kLog2E));
}

template <typename Floats>
FORGE_INLINE Floats swish(const Floats& x) {
  return fast_divide(x, logistic_divisor(x, kLog2E));
}

constexpr Addend kHardSigmoid[] = {1.F / 6, 0.5F};

template <typename Floats>
FORGE_INLINE Floats hard_swish(const Floats& x) {
  return pmul(x, clamp(polynomial(x, kHardSigmoid), splat(0), splat(1)));
}

// A minimax fit to the binary logarithm of the normal distribution's tail.
constexpr Addend kNormalTail[] = {-1.12363251e-6F, 4.88240529e-5F, -8.41939961e-4F, 8.21063951e-3F,
                                  -0.0534654299F,  -0.458838618F,  -1.15114986F,    -1.F};

template <typename Floats>
FORGE_INLINE Floats gelu(const Floats& x) {
  const Floats tail = power_of_two(polynomial(pabs(x), kNormalTail));
  return pmul(x, pselect(pcmp_lt(x, splat(0)), tail, psub(splat(1), tail)));
}

// (1 + tanh(u)) / 2 is sigmoid(2u).
constexpr float kGeluSlope = 2 * 0.7978845608F * kLog2E;
constexpr Addend kGeluCubic[] = {kGeluSlope * 0.044715F, kGeluSlope};

template <typename Floats>
FORGE_INLINE Floats gelu_tanh(const Floats& x) {
  return fast_divide(x, logistic_divisor(pmul(x, polynomial(pmul(x, x), kGeluCubic)), 1));
}

// tanh(log(1 + e)) is n / (n + 2) for n = e (e + 2).
FORGE_INLINE Packet mish(Packet x) {
  const Packet e = power_of_two(Eigen::internal::pmin(pmul(x, splat(kLog2E)), splat(30)));
  const Packet n = pmul(e, padd(e, splat(2)));
  return pmul(x, divide(n, padd(n, splat(2))));
}

// Near zero, where the closed form cancels, this is the Taylor series. A group would not fit the
// registers.
FORGE_INLINE Packet hyperbolic_tangent(Packet x) {
  const Packet series = polynomial(pmul(x, x), 62.F / 2835, -17.F / 315, 2.F / 15, -1.F / 3, 1.F);
  const Packet divisor = logistic_divisor(pmul(x, splat(-2 * kLog2E)), 1);
  const Packet closed = psub(splat(1), divide(splat(2), divisor));
  return pselect(pcmp_lt(pabs(x), splat(0.3F)), pmul(x, series), closed);
}

// This too has a series near zero. The tail is formula 7.1.26 of Abramowitz and Stegun.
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
