#pragma once

#include <cstdint>

#include "runtime/microkernels/broadcast_rows.h"

namespace forge::rt {

// For for_each_rows(): the reference loops of an op with two operands. The settings are its Params.
template <typename T, typename Params, T (*kFunction)(const Params&, int32_t, int32_t)>
void map_pairs(const BroadcastRows& piece) {
  const Params params = *static_cast<const Params*>(piece.settings);
  const auto element = [&](int operand, Dim row, Dim i) {
    const BroadcastRows::Operand& in = piece.in[operand];
    return static_cast<const T*>(in.data)[row * in.row_step + i * in.step];
  };
  T* out = static_cast<T*>(piece.out);
  for (Dim row = 0; row < piece.rows; ++row) {
    for (Dim i = 0; i < piece.length; ++i) {
      *out++ = kFunction(params, element(0, row, i), element(1, row, i));
    }
  }
}

}  // namespace forge::rt
