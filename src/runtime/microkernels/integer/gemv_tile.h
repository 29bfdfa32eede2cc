#pragma once

#include "runtime/microkernels/integer/gemm_tile.h"
#include "runtime/microkernels/integer/packed_rows.h"

// The loop along K of an integer GEMV, and the form in which it reads its input.
namespace forge::rt::FORGE_ISA {

// So many panels at a time, as each sum must wait for the one before.
constexpr int kGemvPanels = kTileRows > 3 ? 2 : 1;
using GemvSums = Ints[kGemvPanels][1][kPanelVectors];

// The input as accumulate_row() reads it, and what to add to each accumulator.
struct GemvInput {
  const Operand* data;
  int32_t offset;
};

#ifdef FORGE_HAS_BYTE_PAIRS

// Widening the weights would take as long as multiplying them. So each input is split into two
// digits from -8 to 8, whose products with whole bytes can be summed in int16 for a while. Each
// quad's four low digits are followed by its four high ones.
inline GemvInput pack_gemv_input(const QGemm& gemm, const int8_t* input, void* scratch) {
  auto* digits = static_cast<int8_t*>(scratch);
  Ints sum = splat_ints(0);
  for (Dim k = 0; k < gemm.k; k += kPanel, digits += 2 * kPanel) {
    const Bytes x =
        k + kPanel <= gemm.k ? load_bytes(input + k) : load_some_bytes(input + k, gemm.k - k);
    const Bytes eight = splat_bytes(8);
    const Bytes nibble = splat_bytes(15);
    const Bytes raised = _mm_xor_si128(x, splat_bytes(-128));
    const Bytes carry = _mm_and_si128(x, eight);
    const Bytes high = _mm_sub_epi8(_mm_and_si128(_mm_srli_epi16(raised, 4), nibble), eight);
    const Bytes low_digits = _mm_sub_epi8(_mm_and_si128(x, nibble), _mm_add_epi8(carry, carry));
    const Bytes high_digits = _mm_add_epi8(high, _mm_srli_epi16(carry, 3));
    store_bytes(digits, _mm_unpacklo_epi32(low_digits, high_digits));
    store_bytes(digits + kPanel, _mm_unpackhi_epi32(low_digits, high_digits));
    Ints words[kPanelVectors];
    interleave({x, splat_bytes(0)}, 0, 0, words);
    for (const Ints word : words) sum = dot(sum, word, splat_word(1, 0));
  }
  uint32_t lanes[kIntLanes];
  store_ints(lanes, sum);
  uint32_t total = 0;
  for (const uint32_t lane : lanes) total += lane;
  return {static_cast<const Operand*>(scratch),
          static_cast<int32_t>(total * static_cast<uint32_t>(-128 - gemm.filter_zero_point))};
}

FORGE_INLINE void accumulate_row(const Operand* a, const int8_t* panel, Dim next_panel, Dim quads,
                                 GemvSums& sums) {
  constexpr Dim kMaxQuads = 8;  // 8 * 2 * 255 * 8 is below 2^15
  for (; quads > 0; quads -= kMaxQuads) {
    Ints halves[kGemvPanels * kPanelVectors][2] = {};
    const Operand* end = a + smaller(quads, kMaxQuads) * kQuad;
    FORGE_NO_UNROLL
    for (; a != end; a += kQuad, panel += kQuadBytes) {
      FORGE_UNROLL
      for (int i = 0; i < kGemvPanels * kPanelVectors; ++i) {
        const Ints weights =
            load_ints(panel + i / kPanelVectors * next_panel + i % kPanelVectors * sizeof(Ints));
        halves[i][0] = add_byte_pairs(halves[i][0], weights, splat_row_word(a));
        halves[i][1] = add_byte_pairs(halves[i][1], weights, splat_row_word(a + 2));
      }
    }
    FORGE_UNROLL
    for (int i = 0; i < kGemvPanels * kPanelVectors; ++i) {
      Ints& sum = sums[i / kPanelVectors][0][i % kPanelVectors];
      sum = dot(dot(sum, halves[i][0], splat_word(1, 1)), halves[i][1], splat_word(16, 16));
    }
  }
}

#else

inline GemvInput pack_gemv_input(const QGemm& gemm, const int8_t* input, void* scratch) {
  const auto* a = reinterpret_cast<const Operand*>(input);
  if (sizeof(Operand) != 1 || gemm.k % kQuad != 0) {
    int8_t* with_room = static_cast<int8_t*>(scratch) + 2 * packed_row_elements(gemm.k);
    copy_bytes(with_room, input, gemm.k);
    pack_row(static_cast<Operand*>(scratch), with_room, gemm.k);
    a = static_cast<const Operand*>(scratch);
  }
  return {a, gemm.filter_zero_point != 0 ? row_offset(gemm, a) : 0};
}

#endif

#if defined(FORGE_WORD_IS_QUAD)

FORGE_INLINE void accumulate_row(const Operand* a, const int8_t* panel, Dim next_panel, Dim quads,
                                 GemvSums& sums) {
  FORGE_NO_UNROLL
  for (; quads >= kRowWords; quads -= kRowWords, a += 16, panel += kRowWords * kQuadBytes) {
    const RowWords row[1] = {load_row_words(a)};
    dot_lanes<0, kRowWords>(row, panel, sums[0]);
    dot_lanes<0, kRowWords>(row, panel + next_panel, sums[1]);
  }
  FORGE_NO_UNROLL
  for (; quads > 0; --quads, a += kQuad, panel += kQuadBytes) {
    const RowWords row[1] = {load_row_word(a)};
    dot_lanes<0, 1>(row, panel, sums[0]);
    dot_lanes<0, 1>(row, panel + next_panel, sums[1]);
  }
}

#elif !defined(FORGE_HAS_BYTE_PAIRS)

FORGE_INLINE Ints dot_quad(Ints sums, const Operand* a, const int8_t* quads) {
  Ints words[2];
  to_words(quads, words);
#ifdef FORGE_DOTS_BY_LANE
  const RowWords row = load_row_words(a);
  return dot_lane<1>(dot_lane<0>(sums, words[0], row), words[1], row);
#else
  return dot(dot(sums, splat_row_word(a), words[0]), splat_row_word(a + 2), words[1]);
#endif
}

FORGE_INLINE void accumulate_row(const Operand* a, const int8_t* panel, Dim next_panel, Dim quads,
                                 GemvSums& sums) {
  FORGE_NO_UNROLL
  for (; quads > 0; --quads, a += kQuad, panel += kQuadBytes) {
    FORGE_UNROLL
    for (int p = 0; p < kGemvPanels; ++p) {
      FORGE_UNROLL
      for (int v = 0; v < kPanelVectors; ++v) {
        sums[p][0][v] = dot_quad(sums[p][0][v], a, panel + p * next_panel + v * sizeof(Ints));
      }
    }
  }
}

#endif

}  // namespace forge::rt::FORGE_ISA
