#pragma once

#include <cmath>
#include <cstring>
#include <type_traits>

#include "runtime/microkernels/simd.h"

// Packets of any real or unsigned type, with operators, so that one template serves float32 and
// float64. Where the instruction set has no packet of a type, a Vector has one lane.
namespace forge::rt::FORGE_ISA {

template <typename T>
struct PacketOf {
  using Type = T;
};
template <>
struct PacketOf<float> {
  using Type = Packet;
};
template <>
struct PacketOf<double> {
  using Type = Eigen::internal::packet_traits<double>::type;
};
#ifdef __GNUC__
template <>
struct PacketOf<uint32_t> {
  using Type = uint32_t __attribute__((vector_size(sizeof(Packet))));
};
#ifdef EIGEN_VECTORIZE_AVX2  // narrower sets multiply these no faster than one at a time
template <>
struct PacketOf<uint64_t> {
  using Type = uint64_t __attribute__((vector_size(sizeof(Packet))));
};
#endif
#endif

template <typename T>
struct Vector {
  using Raw = typename PacketOf<T>::Type;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): with one lane, the two are the same type
  static constexpr int kLanes = sizeof(Raw) / sizeof(T);

  // What a comparison gives.
  struct Mask {
    Raw raw;

    friend FORGE_INLINE Mask operator&(Mask a, Mask b) {
      return {Eigen::internal::pand(a.raw, b.raw)};
    }
    friend FORGE_INLINE Mask operator|(Mask a, Mask b) {
      return {Eigen::internal::por(a.raw, b.raw)};
    }
    friend FORGE_INLINE bool any_lane(Mask mask) { return Eigen::internal::predux_any(mask.raw); }
  };

  Raw raw;

  Vector() = default;
  template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
  FORGE_INLINE Vector(Number number) {
    if constexpr (std::is_integral_v<T>) {
      raw = Raw{} + static_cast<T>(number);
    } else {
      raw = Eigen::internal::pset1<Raw>(static_cast<T>(number));
    }
  }
  static FORGE_INLINE Vector of(Raw packet) {
    Vector result;
    result.raw = packet;
    return result;
  }

  static FORGE_INLINE Vector load(const T* from) {
    if constexpr (std::is_integral_v<T>) {
      Raw packet;
      std::memcpy(&packet, from, sizeof packet);
      return of(packet);
    } else {
      return of(Eigen::internal::ploadu<Raw>(from));
    }
  }
  FORGE_INLINE void store(T* to) const {
    if constexpr (std::is_integral_v<T>) {
      std::memcpy(to, &raw, sizeof raw);
    } else {
      Eigen::internal::pstoreu(to, raw);
    }
  }

  // These touch only the first `count` elements, if that is fewer than the lanes. It must be
  // positive. Other lanes read as 0. A masked move of floats serves for every type.
  static FORGE_INLINE Vector load(const T* from, Dim count) {
    if (count >= kLanes) return load(from);
    if constexpr (sizeof(Raw) >= 32) {
      const Packet floats = load_part(reinterpret_cast<const float*>(from), count * sizeof(T) / 4);
      Raw packet;
      std::memcpy(&packet, &floats, sizeof packet);
      return of(packet);
    } else {
      T lanes[kLanes] = {};
      FORGE_UNROLL
      for (int i = 0; i < kLanes - 1; ++i) {
        if (i < count) lanes[i] = from[i];
      }
      return load(lanes);
    }
  }
  FORGE_INLINE void store(T* to, Dim count) const {
    if (count >= kLanes) return store(to);
    if constexpr (sizeof(Raw) == 64) {
      Packet floats;
      std::memcpy(&floats, &raw, sizeof floats);
      store_part(reinterpret_cast<float*>(to), floats, count * sizeof(T) / 4);
    } else {
      T lanes[kLanes];
      store(lanes);
      FORGE_UNROLL
      for (int i = 0; i < kLanes - 1; ++i) {
        if (i < count) to[i] = lanes[i];
      }
    }
  }

  friend FORGE_INLINE Vector operator+(Vector a, Vector b) { return of(padd(a.raw, b.raw)); }
  friend FORGE_INLINE Vector operator-(Vector a, Vector b) { return of(psub(a.raw, b.raw)); }
  friend FORGE_INLINE Vector operator*(Vector a, Vector b) { return of(pmul(a.raw, b.raw)); }
  // a * b + c, fused where the processor can.
  friend FORGE_INLINE Vector madd(Vector a, Vector b, Vector c) {
    return of(pmadd(a.raw, b.raw, c.raw));
  }

  // The rest are for reals.

  friend FORGE_INLINE Vector operator/(Vector a, Vector b) {
    if constexpr (std::is_same_v<T, float>) {
      return of(divide(a.raw, b.raw));
    } else {
      return of(Eigen::internal::pdiv(a.raw, b.raw));
    }
  }
  friend FORGE_INLINE Vector operator-(Vector a) { return a ^ -0.0; }

  // Of the lanes' bits.
  friend FORGE_INLINE Vector operator&(Vector a, Vector b) {
    return of(Eigen::internal::pand(a.raw, b.raw));
  }
  friend FORGE_INLINE Vector operator|(Vector a, Vector b) {
    return of(Eigen::internal::por(a.raw, b.raw));
  }
  friend FORGE_INLINE Vector operator^(Vector a, Vector b) {
    return of(Eigen::internal::pxor(a.raw, b.raw));
  }

  friend FORGE_INLINE Mask operator<(Vector a, Vector b) {
    return {Eigen::internal::pcmp_lt(a.raw, b.raw)};
  }
  friend FORGE_INLINE Mask operator>(Vector a, Vector b) { return b < a; }
  friend FORGE_INLINE Mask operator==(Vector a, Vector b) {
    return {Eigen::internal::pcmp_eq(a.raw, b.raw)};
  }
  friend FORGE_INLINE Vector where(Mask mask, Vector chosen, Vector otherwise) {
    return of(Eigen::internal::pselect(mask.raw, chosen.raw, otherwise.raw));
  }

  // A NaN in x stays a NaN.
  friend FORGE_INLINE Vector at_most(Vector x, Vector bound) {
    return of(Eigen::internal::pmin(x.raw, bound.raw));
  }
  friend FORGE_INLINE Vector at_least(Vector x, Vector bound) {
    return of(Eigen::internal::pmax(x.raw, bound.raw));
  }
  friend FORGE_INLINE Vector magnitude(Vector x) { return of(Eigen::internal::pabs(x.raw)); }
  // Zero, with the sign of x.
  friend FORGE_INLINE Vector sign_of(Vector x) { return x & -0.0; }
};

template <typename T>
using MaskOf = typename Vector<T>::Mask;

template <typename T, typename Function>
FORGE_INLINE Vector<T> lane_by_lane(Vector<T> x, Function function) {
  T lanes[Vector<T>::kLanes];
  x.store(lanes);
  for (T& lane : lanes) lane = function(lane);
  return Vector<T>::load(lanes);
}

template <typename T>
FORGE_INLINE T total_of(Vector<T> x) {
  if constexpr (std::is_integral_v<T>) {
    T lanes[Vector<T>::kLanes];
    x.store(lanes);
    T sum = 0;
    for (const T lane : lanes) sum += lane;
    return sum;
  } else {
    return Eigen::internal::predux(x.raw);
  }
}

// Correctly rounded, which Eigen's psqrt() is not on ARMv7.
template <typename T>
FORGE_INLINE Vector<T> square_root(Vector<T> x) {
#if defined(EIGEN_VECTORIZE_SSE2) || (defined(EIGEN_VECTORIZE_NEON) && EIGEN_ARCH_ARM64)
  return Vector<T>::of(Eigen::internal::psqrt(x.raw));
#else
  if constexpr (Vector<T>::kLanes == 1) {
    return std::sqrt(x.raw);
  } else {
    const auto root = [&](int lane) { return std::sqrt(x.raw[lane]); };
    return Vector<T>::of(typename Vector<T>::Raw{root(0), root(1), root(2), root(3)});
  }
#endif
}

// Shifts each lane's bits to the left, or by a negative count to the right.
template <int Count, typename T>
FORGE_INLINE Vector<T> shift_bits(Vector<T> x) {
  using Word = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  constexpr int kLeft = Count > 0 ? Count : 0;
  constexpr int kRight = Count > 0 ? 0 : -Count;
#ifdef __GNUC__
  typedef Word Words __attribute__((vector_size(sizeof x)));  // GCC needs a typedef here
  Words words;
  std::memcpy(&words, &x.raw, sizeof words);
  words = words << kLeft >> kRight;
#else
  Word words[Vector<T>::kLanes];
  std::memcpy(words, &x.raw, sizeof words);
  for (Word& word : words) word = word << kLeft >> kRight;
#endif
  std::memcpy(&x.raw, &words, sizeof words);
  return x;
}

FORGE_INLINE Dim smaller(Dim a, Dim b) {
  return a < b ? a : b;
}

// `in` may be `out`.
template <typename T, typename Function>
FORGE_INLINE void map_vectors(const T* in, T* out, Dim count, Function function) {
  constexpr int kStep = Vector<T>::kLanes;
  for (Dim i = 0; i < count; i += kStep) {
    function(Vector<T>::load(in + i, count - i)).store(out + i, count - i);
  }
}

// Maps vectors up to the first that has a rare lane, and gives the number of elements before that.
template <typename T, typename IsRare, typename Function>
FORGE_NO_INLINE Dim map_until_rare(const T* in, T* out, Dim count, IsRare is_rare,
                                   Function function) {
  for (Dim i = 0; i < count; i += Vector<T>::kLanes) {
    const Vector<T> x = Vector<T>::load(in + i, count - i);
    if (any_lane(is_rare(x))) return i;
    function(x).store(out + i, count - i);
  }
  return count;
}

// For a function that makes calls for some rare arguments. Those stay out of the loop over the
// usual ones, whose constants they would push out of the registers.
template <typename T, typename IsRare, typename Usual, typename General>
FORGE_INLINE void map_vectors(const T* in, T* out, Dim count, IsRare is_rare, Usual usual,
                              General general) {
  for (Dim i = 0; i < count; i += Vector<T>::kLanes) {
    i += map_until_rare(in + i, out + i, count - i, is_rare, usual);
    if (i < count) general(Vector<T>::load(in + i, count - i)).store(out + i, count - i);
  }
}

}  // namespace forge::rt::FORGE_ISA
