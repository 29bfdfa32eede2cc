#pragma once

#include "runtime/microkernels/numeric/exponentials.h"

// The trigonometric functions of a Vector, and their inverses.
namespace forge::rt::FORGE_ISA {

// Parts of pi / 2, which can be taken off an angle below kLimit one after the other, with no loss.
template <typename T>
struct RightAngle {
  static constexpr double kParts[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                      0x1.b839a252049c1p-104};
  static constexpr double kLimit = 0x1p20;
};
template <>
struct RightAngle<float> {
#if defined(EIGEN_VECTORIZE_FMA) || (defined(EIGEN_VECTORIZE_NEON) && defined(__ARM_FEATURE_FMA))
  static constexpr float kParts[] = {0x1.921fb6p+0F, -0x1.777a5cp-25F, -0x1.ee59dap-50F};
  static constexpr float kLimit = 0x1p17F;
#else
  static constexpr float kParts[] = {0x1.922p+0F, -0x1.2aep-18F, -0x1.deap-31F, 0x1.184698p-44F};
  static constexpr float kLimit = 6400;
#endif
};

template <typename T>
FORGE_INLINE MaskOf<T> has_sign_bit(Vector<T> x) {
  return (sign_of(x) | 1) < 0;
}

// Zero, with one of x's bits as its sign.
template <int Bit, typename T>
FORGE_INLINE Vector<T> bit_as_sign(Vector<T> x) {
  return sign_of(shift_bits<8 * static_cast<int>(sizeof(T)) - 1 - Bit>(x));
}

// An angle as some right angles and a remainder of at most half of one.
template <typename T>
struct Quadrant {
  Vector<T> count;  // in its low bits
  Vector<T> sine;   // of the remainder
  Vector<T> cosine;

  // Of an angle from 0 to RightAngle's limit.
  static FORGE_INLINE Quadrant of(Vector<T> angle) {
    const Vector<T> count = madd(angle, 2 / kPi, Real<T>::kRounder);
    FORGE_UNROLL
    for (const T part : RightAngle<T>::kParts) {
      angle = madd(count - Real<T>::kRounder, -part, angle);
    }
    return with_remainder(count, angle);
  }
  // Of pi x. From a third of kRounder on, x counts as a whole number.
  static FORGE_INLINE Quadrant of_half_turns(Vector<T> x) {
    x = where(magnitude(x) < Real<T>::kRounder / 3, x - nearest_whole(x), 0);
    const Vector<T> count = madd(x, 2, Real<T>::kRounder);
    return with_remainder(count, madd(count - Real<T>::kRounder, -0.5, x) * kPi);
  }
  static FORGE_INLINE Quadrant with_remainder(Vector<T> count, Vector<T> r) {
    const Vector<T> z = r * r;
    return {count, madd(r * z, value_at(z, polynomials::kSin), r),
            madd(z, madd(z, value_at(z, polynomials::kCos), -0.5), 1)};
  }

  FORGE_INLINE MaskOf<T> is_odd() const { return has_sign_bit(bit_as_sign<0>(count)); }
  FORGE_INLINE Vector<T> sin() const {
    return where(is_odd(), cosine, sine) ^ bit_as_sign<1>(count);
  }
  FORGE_INLINE Vector<T> cos() const { return Quadrant{count + 1, sine, cosine}.sin(); }
  FORGE_INLINE Vector<T> tan() const {
    return where(is_odd(), -cosine, sine) / where(is_odd(), sine, cosine);
  }
};

template <typename T>
FORGE_INLINE MaskOf<T> is_huge_angle(Vector<T> x) {
  return magnitude(x) > RightAngle<T>::kLimit;
}

template <typename T>
FORGE_INLINE Vector<T> usual_sin(Vector<T> x) {
  return Quadrant<T>::of(magnitude(x)).sin() ^ sign_of(x);
}

template <typename T>
FORGE_INLINE Vector<T> usual_cos(Vector<T> x) {
  return Quadrant<T>::of(magnitude(x)).cos();
}

template <typename T>
FORGE_INLINE Vector<T> usual_tan(Vector<T> x) {
  return Quadrant<T>::of(magnitude(x)).tan() ^ sign_of(x);
}

// A huge angle needs hundreds of pi's digits, so the maths library takes those lanes.
template <typename T>
FORGE_INLINE Vector<T> unless_huge(Vector<T> x, Vector<T> result, double (*library)(double)) {
  constexpr T kLimit = RightAngle<T>::kLimit;
  const MaskOf<T> is_huge = is_huge_angle(x);
  if (!any_lane(is_huge)) return result;
  const auto if_huge = [=](T lane) {
    return lane > kLimit || lane < -kLimit ? static_cast<T>(library(lane)) : 0;
  };
  return where(is_huge, lane_by_lane(x, if_huge), result);
}

template <typename T>
FORGE_INLINE Vector<T> vector_sin(Vector<T> x) {
  return unless_huge(x, usual_sin(x), ::sin);
}

template <typename T>
FORGE_INLINE Vector<T> vector_cos(Vector<T> x) {
  return unless_huge(x, usual_cos(x), ::cos);
}

template <typename T>
FORGE_INLINE Vector<T> vector_tan(Vector<T> x) {
  return unless_huge(x, usual_tan(x), ::tan);
}

template <typename T>
FORGE_INLINE Vector<T> vector_atan2(Vector<T> y, Vector<T> x) {
  using V = Vector<T>;
  const MaskOf<T> is_steep = magnitude(y) > magnitude(x);
  const V shorter = where(is_steep, magnitude(x), magnitude(y));
  const V longer = where(is_steep, magnitude(y), magnitude(x));
  // Two zeros count as a slope of 0, and two infinities as one of 1.
  const V slope = where(shorter == longer, where(longer == 0, V(0), 1), shorter / longer);
  V angle = madd(slope * slope * slope, value_at(slope * slope, polynomials::kAtan), slope);
  angle = where(is_steep, kPi / 2 - angle, angle);
  return where(has_sign_bit(x), kPi - angle, angle) ^ sign_of(y);
}

// asin(|x|) up to a half, and from there on half of acos(|x|).
template <typename T>
FORGE_INLINE Vector<T> folded_asin(Vector<T> x) {
  const MaskOf<T> folds = magnitude(x) > 0.5;
  const Vector<T> z = where(folds, (1 - magnitude(x)) * 0.5, x * x);
  const Vector<T> t = where(folds, square_root(z), magnitude(x));
  return madd(t * z, value_at(z, polynomials::kAsin), t);
}

}  // namespace forge::rt::FORGE_ISA
