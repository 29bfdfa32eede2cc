#pragma once

#include "runtime/microkernels/broadcast_rows.h"
#include "runtime/microkernels/integer/int_simd.h"

namespace forge::rt::FORGE_ISA {

// One row. An operand that does not advance is one element. The output may be an operand.
template <bool kAdvancesA, bool kAdvancesB, typename Function>
FORGE_INLINE void map_byte_row(const int8_t* a, const int8_t* b, int8_t* out, Dim length,
                               const Function& function) {
  const Bytes repeated_a = splat_bytes(*a);
  const Bytes repeated_b = splat_bytes(*b);
  const auto at = [&](Dim i) {
    return function(kAdvancesA ? load_bytes(a + i) : repeated_a,
                    kAdvancesB ? load_bytes(b + i) : repeated_b);
  };
  // It may overlap the one before, so it is computed before anything is stored.
  const Bytes last = at(length - kPanel);
  FORGE_NO_UNROLL
  for (Dim i = 0; i < length - kPanel; i += kPanel) store_bytes(out + i, at(i));
  store_bytes(out + length - kPanel, last);
}

// Sets a piece's output to function(Bytes, Bytes) of its two operands.
template <typename Function>
FORGE_INLINE void map_byte_rows(const BroadcastRows& piece, const Function& function) {
  const Dim length = piece.length;
  const bool advances_a = piece.in[0].step != 0;
  const bool advances_b = piece.in[1].step != 0;
  for (Dim row = 0; row < piece.rows; ++row) {
    const int8_t* a = static_cast<const int8_t*>(piece.in[0].data) + row * piece.in[0].row_step;
    const int8_t* b = static_cast<const int8_t*>(piece.in[1].data) + row * piece.in[1].row_step;
    int8_t* out = static_cast<int8_t*>(piece.out) + row * length;
    if (length < kPanel) {
      const Bytes y = function(advances_a ? load_some_bytes(a, length) : splat_bytes(*a),
                               advances_b ? load_some_bytes(b, length) : splat_bytes(*b));
      store_some_bytes(out, y, length);
    } else if (!advances_a) {
      map_byte_row<false, true>(a, b, out, length, function);
    } else if (!advances_b) {
      map_byte_row<true, false>(a, b, out, length, function);
    } else {
      map_byte_row<true, true>(a, b, out, length, function);
    }
  }
}

}  // namespace forge::rt::FORGE_ISA
