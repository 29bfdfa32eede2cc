#pragma once

#include "runtime/microkernels/simd.h"
#include "runtime/microkernels/winograd.h"

// The three transforms along one axis, for the points 0, a, -a, b, -b and infinity.
//
// With a = 2/3 and b = 3/2, the rounding error is less than half of that with the usual 1 and 2,
// and close to a direct convolution's. The weights are simply a polynomial's values at the points:
// the divisions of the interpolation are left to the outputs, where they cost nothing.
namespace forge::rt::FORGE_ISA {

constexpr double kNear = 2.0 / 3;
constexpr double kFar = 1 / kNear;

using Points = Packet[kAxisPoints];

// x * factor + y
FORGE_INLINE Packet scale_add(Packet x, double factor, Packet y) {
  return pmadd(x, splat(static_cast<float>(factor)), y);
}

FORGE_INLINE void plus_and_minus(Packet even, Packet odd, double point, Packet* pair) {
  pair[0] = scale_add(odd, point, even);
  pair[1] = scale_add(odd, -point, even);
}

FORGE_INLINE void input_transform(const Points& x, Points& to) {
  constexpr double kSquares = kNear * kNear + kFar * kFar;
  to[0] = scale_add(x[2], -kSquares, padd(x[0], x[4]));
  plus_and_minus(scale_add(x[2], -kFar * kFar, x[4]), scale_add(x[1], -kFar * kFar, x[3]), kNear,
                 to + 1);
  plus_and_minus(scale_add(x[2], -kNear * kNear, x[4]), scale_add(x[1], -kNear * kNear, x[3]), kFar,
                 to + 3);
  to[5] = scale_add(x[3], -kSquares, padd(x[1], x[5]));
}

template <int Size>
FORGE_INLINE void filter_transform(const Packet (&filter)[Size], Points& to) {
  const auto at = [&](double point, Packet* pair) {
    const Packet odd =
        Size == 4 ? scale_add(filter[Size - 1], point * point, filter[1]) : filter[1];
    plus_and_minus(scale_add(filter[2], point * point, filter[0]), odd, point, pair);
  };
  to[0] = filter[0];
  at(kNear, to + 1);
  at(kFar, to + 3);
  to[5] = filter[Size - 1];
}

template <int Outputs>
FORGE_INLINE void output_transform(const Points& sums, Packet (&to)[Outputs]) {
  double near = 1 / (2 * kNear * kNear * (kNear * kNear - kFar * kFar));
  double far = 1 / (2 * kFar * kFar * (kFar * kFar - kNear * kNear));
  FORGE_UNROLL
  for (int i = 0; i < Outputs; ++i, near *= kNear, far *= kFar) {
    const Packet from_near = i % 2 == 0 ? padd(sums[1], sums[2]) : psub(sums[1], sums[2]);
    const Packet from_far = i % 2 == 0 ? padd(sums[3], sums[4]) : psub(sums[3], sums[4]);
    const Packet first = i == 0             ? scale_add(from_far, far, sums[0])
                         : i == Outputs - 1 ? scale_add(from_far, far, sums[5])
                                            : pmul(from_far, splat(static_cast<float>(far)));
    to[i] = scale_add(from_near, near, first);
  }
}

}  // namespace forge::rt::FORGE_ISA
