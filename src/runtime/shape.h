#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "runtime/platform/config.h"

namespace forge::rt {

// As wide as an address, so that 32-bit targets do no 64-bit arithmetic on sizes.
using Dim = std::ptrdiff_t;

constexpr int kMaxRank = 8;
constexpr Dim kMaxDim = PTRDIFF_MAX;

// At build time a dimension may be free. A rule that computes one gives kFreeDim. The compiler
// then names it with a still lower number, which a rule that copies the dimension carries along,
// so that equal numbers mean equal sizes.
constexpr Dim kFreeDim = -(Dim{1} << 30);

constexpr bool is_known(Dim dim) {
  return !kInDriver || dim > kFreeDim;
}

// False only when the two surely differ.
constexpr bool may_equal(Dim a, Dim b) {
  return a == b || !is_known(a) || !is_known(b);
}

// For sizes, which are not negative. Free if either is; kMaxDim, which no tensor has, on overflow.
Dim dim_sum(Dim a, Dim b);
Dim dim_product(Dim a, Dim b);

struct Shape {
  int rank = 0;
  bool too_many_dims = false;  // set by push(), and reported once the shape rule returns
  Dim dims[kMaxRank] = {};

  Shape() = default;
  Shape(std::initializer_list<Dim> list);

  Dim& operator[](int axis) { return dims[axis]; }
  Dim operator[](int axis) const { return dims[axis]; }
  Dim back() const { return dims[rank - 1]; }
  const Dim* begin() const { return dims; }
  const Dim* end() const { return dims + rank; }

  void push(Dim dim);
  // Pushes the dimensions [first, last) of another shape.
  void append(const Shape& other, int first, int last);

  // The dim_product() of the dimensions [first, last), or of all.
  Dim count(int first, int last) const;
  Dim count() const { return count(0, rank); }

  bool is_known() const;
  bool operator==(const Shape& other) const;
  bool operator!=(const Shape& other) const { return !(*this == other); }
};

bool may_equal(const Shape& a, const Shape& b);

}  // namespace forge::rt
