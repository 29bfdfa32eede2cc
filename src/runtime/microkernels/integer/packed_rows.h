#pragma once

#include "runtime/microkernels/integer/int_simd.h"
#include "runtime/microkernels/integer/qgemm.h"

// The layout of PackedRows. SMMLA takes eight bytes from each of two rows, so for i8mm each pair of
// rows is interleaved by eights. For the others a row is just its elements.
namespace forge::rt::FORGE_ISA {

#ifdef FORGE_ISA_i8mm

// What an element's index must be a multiple of, for pack_16() to start there.
constexpr Dim kPackUnit = 8;

FORGE_INLINE Operand* packed_row(void* rows, Dim stride, Dim row) {
  return static_cast<Operand*>(rows) + (row & ~Dim{1}) * stride + (row & 1) * 8;
}

FORGE_INLINE void pack_16(Operand* row, Dim k, const int8_t* from) {
  uint64_t halves[2];
  std::memcpy(halves, from, sizeof halves);
  std::memcpy(row + 2 * k, &halves[0], 8);
  std::memcpy(row + 2 * k + 16, &halves[1], 8);
}

#else

constexpr Dim kPackUnit = 1;

FORGE_INLINE Operand* packed_row(void* rows, Dim stride, Dim row) {
  return static_cast<Operand*>(rows) + row * stride;
}

FORGE_INLINE void pack_16(Operand* row, Dim k, const int8_t* from) {
  store_operands(row + k, load_bytes(from));
}

#endif

// Packs `count` elements as those from `k` on. It reads and writes up to 15 more.
FORGE_INLINE void pack_run(Operand* row, Dim k, const int8_t* from, Dim count) {
  Dim i = 0;
  FORGE_NO_UNROLL
  for (; i + 3 * kPanel < count; i += 4 * kPanel) {
    FORGE_UNROLL
    for (Dim at = 0; at < 4 * kPanel; at += kPanel) pack_16(row, k + i + at, from + i + at);
  }
  FORGE_NO_UNROLL
  for (; i < count; i += kPanel) pack_16(row, k + i, from + i);
}

}  // namespace forge::rt::FORGE_ISA
