#pragma once

#include <type_traits>

#include "runtime/microkernels/integer/int_simd.h"
#include "runtime/microkernels/integer/qgemm.h"

// The layout of PackedRows. SMMLA takes eight bytes from each of two rows, so for i8mm each pair of
// rows is interleaved by eights. For the others a row is just its elements.
namespace forge::rt::FORGE_ISA {

#ifdef FORGE_ISA_i8mm

// What an element's index must be a multiple of, for pack_vectors() to start there.
constexpr Dim kPackUnit = 8;

FORGE_INLINE Operand* packed_row(void* rows, Dim stride, Dim row) {
  return static_cast<Operand*>(rows) + (row & ~Dim{1}) * stride + (row & 1) * 8;
}

// Packs 16 elements a vector, as those from `k` on.
template <int Vectors>
FORGE_INLINE void pack_vectors(Operand* row, Dim k, const int8_t* from) {
  uint64_t eights[2 * Vectors];
  std::memcpy(eights, from, sizeof eights);
  FORGE_UNROLL
  for (int i = 0; i < 2 * Vectors; ++i) std::memcpy(row + 2 * k + 16 * i, &eights[i], 8);
}

#else

constexpr Dim kPackUnit = 1;

FORGE_INLINE Operand* packed_row(void* rows, Dim stride, Dim row) {
  return static_cast<Operand*>(rows) + row * stride;
}

template <int Vectors>
FORGE_INLINE void pack_vectors(Operand* row, Dim k, const int8_t* from) {
  Bytes bytes[Vectors];
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) bytes[v] = load_bytes(from + v * kPanel);
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) store_operands(row + k + v * kPanel, bytes[v]);
}

#endif

// It reads and writes up to 15 elements more.
FORGE_INLINE void pack_row(Operand* row, const int8_t* from, Dim count) {
  Dim k = 0;
  FORGE_NO_UNROLL
  for (; k + 3 * kPanel < count; k += 4 * kPanel) pack_vectors<4>(row, k, from + k);
  FORGE_NO_UNROLL
  for (; k < count; k += kPanel) pack_vectors<1>(row, k, from + k);
}

// What the filter's zero point adds to each of a row's accumulators. Not for i8mm's layout.
FORGE_INLINE int32_t row_offset(const QGemm& gemm, const Operand* row) {
  constexpr int32_t kAddedByPacking = std::is_unsigned_v<Operand> ? 128 : 0;
  uint32_t sum = 0;
  for (Dim k = 0; k < gemm.k; ++k) sum += static_cast<uint32_t>(row[k] - kAddedByPacking);
  return static_cast<int32_t>(sum * static_cast<uint32_t>(-gemm.filter_zero_point));
}

}  // namespace forge::rt::FORGE_ISA
