#pragma once

// Eigen 3.4 has no packets for WebAssembly. This gives it one of four floats, with the operations
// that the microkernels use. Eigen's generic forms serve for arithmetic.
#ifdef __wasm_simd128__

#include <wasm_simd128.h>

#include <Eigen/Core>

#define EIGEN_VECTORIZE

namespace Eigen::internal {

using Packet4f = float __attribute__((vector_size(16)));
using Packet4i = v128_t;

template <>
struct unpacket_traits<Packet4f> {
  using type = float;
  using half = Packet4f;
  using integer_packet = Packet4i;
  enum { size = 4, alignment = Aligned16 };
};

template <>
inline Packet4f pset1(const float& value) {
  return Packet4f{value, value, value, value};
}
template <>
inline Packet4f plset(const float& first) {
  return first + Packet4f{0, 1, 2, 3};
}
template <>
inline Packet4f ploadu(const float* from) {
  return Packet4f(wasm_v128_load(from));
}
template <>
inline void pstoreu(float* to, const Packet4f& value) {
  wasm_v128_store(to, v128_t(value));
}

template <>
inline Packet4f pcmp_eq(const Packet4f& a, const Packet4f& b) {
  return Packet4f(a == b);
}
template <>
inline Packet4f pcmp_lt(const Packet4f& a, const Packet4f& b) {
  return Packet4f(a < b);
}
template <>
inline Packet4f pcmp_le(const Packet4f& a, const Packet4f& b) {
  return Packet4f(a <= b);
}
template <>
inline Packet4f pselect(const Packet4f& mask, const Packet4f& a, const Packet4f& b) {
  return Packet4f(wasm_v128_bitselect(v128_t(a), v128_t(b), v128_t(mask)));
}

// As on x86, these give `a` if either is NaN.
template <>
inline Packet4f pmin(const Packet4f& a, const Packet4f& b) {
  return Packet4f(wasm_f32x4_pmin(v128_t(a), v128_t(b)));
}
template <>
inline Packet4f pmax(const Packet4f& a, const Packet4f& b) {
  return Packet4f(wasm_f32x4_pmax(v128_t(a), v128_t(b)));
}

template <>
inline Packet4f pabs(const Packet4f& a) {
  return Packet4f(wasm_f32x4_abs(v128_t(a)));
}
template <>
inline Packet4f pfloor(const Packet4f& a) {
  return Packet4f(wasm_f32x4_floor(v128_t(a)));
}

template <>
inline Packet4i preinterpret(const Packet4f& a) {
  return Packet4i(a);
}
template <>
inline Packet4f preinterpret(const Packet4i& a) {
  return Packet4f(a);
}
template <int Bits>
inline Packet4i plogical_shift_left(const Packet4i& a) {
  return a << Bits;
}

// For exponents within 252 of zero, which is all that pexp_float() needs.
template <>
inline Packet4f pldexp(const Packet4f& a, const Packet4f& exponent) {
  const auto power_of_two = [](Packet4i n) { return Packet4f((n + 127) << 23); };
  const Packet4i whole = wasm_i32x4_trunc_sat_f32x4(v128_t(exponent));
  const Packet4i half = whole >> 1;
  return a * power_of_two(half) * power_of_two(whole - half);
}

template <>
inline float predux(const Packet4f& a) {
  return (a[0] + a[2]) + (a[1] + a[3]);
}

inline void ptranspose(PacketBlock<Packet4f, 4>& square) {
  Packet4f* rows = square.packet;
  // Interleaving the first two rows with the last two, twice, transposes them.
  for (int pass = 0; pass < 2; ++pass) {
    const Packet4f a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    rows[0] = __builtin_shufflevector(a, c, 0, 4, 1, 5);
    rows[1] = __builtin_shufflevector(a, c, 2, 6, 3, 7);
    rows[2] = __builtin_shufflevector(b, d, 0, 4, 1, 5);
    rows[3] = __builtin_shufflevector(b, d, 2, 6, 3, 7);
  }
}

}  // namespace Eigen::internal

#endif
