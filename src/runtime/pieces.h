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

// The size of the fewest equal pieces, a multiple of `unit`, that are about `limit` at most.
inline Dim even_piece(Dim total, Dim limit, Dim unit) {
  return round_up(divide_up(total, divide_up(total, limit)), unit);
}

// For a size that may be free, or may have overflowed.
inline Dim whole_cache_lines(Dim bytes) {
  constexpr Dim kLine = 64;
  const Dim padded = dim_sum(bytes, kLine - 1);
  return padded == kMaxDim || !is_known(padded) ? padded : padded / kLine * kLine;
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
