#pragma once

#include "runtime/shape.h"

// Arithmetic for cutting work into pieces.
namespace forge::rt {

inline Dim divide_up(Dim size, Dim unit) {
  return (size + unit - 1) / unit;
}

inline Dim round_up(Dim size, Dim unit) {
  return divide_up(size, unit) * unit;
}

// Where piece `i` starts, if `total` is cut as evenly as can be. The square of `pieces`
// must fit in a Dim.
inline Dim piece_start(Dim total, Dim pieces, Dim i) {
  return total / pieces * i + total % pieces * i / pieces;
}

// The same for any number of pieces. The longer ones come first.
inline Dim run_start(Dim total, Dim pieces, Dim i) {
  return total / pieces * i + (i < total % pieces ? i : total % pieces);
}

}  // namespace forge::rt
