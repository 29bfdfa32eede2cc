#pragma once

#include "runtime/microkernels/integer/int_simd.h"

// The loop along K of an integer GEMM's tile, and the form in which it reads a panel.
namespace forge::rt::FORGE_ISA {

// A panel's bytes for four steps along K.
constexpr Dim kQuadBytes = kQuad * kPanel;

#ifdef FORGE_ISA_i8mm

constexpr int kShortTileRows = 2;

// Each vector becomes eight steps of two columns.
FORGE_INLINE const int8_t* prepare_panel(const int8_t* panel, Dim quads, void* scratch) {
  auto* to = static_cast<int8_t*>(scratch);
  const auto zip_quads = [&](const int8_t* first, const int8_t* second) {
    FORGE_UNROLL
    for (int v = 0; v < kPanelVectors; ++v, to += 2 * sizeof(Ints)) {
      const Ints later = second != nullptr ? load_ints(second + v * sizeof(Ints)) : splat_ints(0);
      const int32x4x2_t pairs = vzipq_s32(load_ints(first + v * sizeof(Ints)), later);
      store_ints(to, pairs.val[0]);
      store_ints(to + sizeof(Ints), pairs.val[1]);
    }
  };
  FORGE_NO_UNROLL
  for (; quads >= 2; quads -= 2, panel += 2 * kQuadBytes) zip_quads(panel, panel + kQuadBytes);
  if (quads != 0) zip_quads(panel, nullptr);
  return static_cast<int8_t*>(scratch);
}

// An accumulator holds two columns of two rows.
template <int Rows, int Vectors>
FORGE_INLINE void accumulate(const Operand* a, Dim stride, const int8_t* weights, Dim quads,
                             Ints (&sums)[Rows][Vectors]) {
  const auto halves = [](Ints x) { return vreinterpretq_s64_s32(x); };
  const auto transpose = [&](Ints& first, Ints& second) {
    const int64x2_t lows = vzip1q_s64(halves(first), halves(second));
    second = vreinterpretq_s32_s64(vzip2q_s64(halves(first), halves(second)));
    first = vreinterpretq_s32_s64(lows);
  };
  const auto transpose_all = [&] {
    FORGE_UNROLL
    for (int r = 0; r < Rows; r += 2) {
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) transpose(sums[r][v], sums[r + 1][v]);
    }
  };
  transpose_all();
  FORGE_NO_UNROLL
  do {
    FORGE_UNROLL
    for (int r = 0; r < Rows; r += 2) {
      const Bytes rows = load_bytes(a + r * stride);
      FORGE_UNROLL
      for (int pair = 0; pair < 2 * Vectors; ++pair) {
        Ints& sum = sums[r + pair % 2][pair / 2];
        sum = vmmlaq_s32(sum, rows, load_bytes(weights + pair * sizeof(Bytes)));
      }
    }
    a += sizeof(Bytes);
    weights += 2 * kQuadBytes;
    quads -= 2;
  } while (quads > 0);
  transpose_all();
}

#else

constexpr int kShortTileRows = 1;
constexpr int kQuadWords = kQuad / kWordK;
// A prepared panel's bytes for one word of each column.
constexpr Dim kWordBytes = sizeof(int32_t) * kPanel;

FORGE_INLINE const int8_t* prepare_panel(const int8_t* panel, Dim quads, void* scratch) {
  if constexpr (kWordK == kQuad) return panel;
  auto* to = static_cast<int8_t*>(scratch);
  FORGE_NO_UNROLL
  for (; quads > 0; --quads, panel += kQuadBytes, to += kQuadWords * kWordBytes) {
    FORGE_UNROLL
    for (int v = 0; v < kPanelVectors; ++v) {
      Ints words[kQuadWords];
      to_words(panel + v * sizeof(Ints), words);
      FORGE_UNROLL
      for (int i = 0; i < kQuadWords; ++i) {
        store_ints(to + i * kWordBytes + v * sizeof(Ints), words[i]);
      }
    }
  }
  return static_cast<int8_t*>(scratch);
}

#ifdef FORGE_DOTS_BY_LANE

template <int Lane, int Lanes, int Rows, int Vectors>
FORGE_INLINE void dot_lanes(const RowWords (&rows)[Rows], const int8_t* weights,
                            Ints (&sums)[Rows][Vectors]) {
  FORGE_UNROLL
  for (int v = 0; v < Vectors; ++v) {
    const Ints words = load_ints(weights + Lane * kWordBytes + v * sizeof(Ints));
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) sums[r][v] = dot_lane<Lane>(sums[r][v], words, rows[r]);
  }
  if constexpr (Lane + 1 < Lanes) dot_lanes<Lane + 1, Lanes>(rows, weights, sums);
}

template <int Rows, int Vectors>
FORGE_INLINE void accumulate(const Operand* a, Dim stride, const int8_t* weights, Dim quads,
                             Ints (&sums)[Rows][Vectors]) {
  constexpr int kQuadsInLoad = kRowWords / kQuadWords;
  RowWords rows[Rows];
  FORGE_NO_UNROLL
  for (; quads >= kQuadsInLoad; quads -= kQuadsInLoad) {
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) rows[r] = load_row_words(a + r * stride);
    dot_lanes<0, kRowWords>(rows, weights, sums);
    a += kQuadsInLoad * kQuad;
    weights += kRowWords * kWordBytes;
  }
#ifdef FORGE_WORD_IS_QUAD
  FORGE_NO_UNROLL
  for (; quads > 0; --quads, a += kQuad, weights += kWordBytes) {
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) rows[r] = load_row_word(a + r * stride);
    dot_lanes<0, 1>(rows, weights, sums);
  }
#endif
}

#else

FORGE_INLINE Ints splat_row_word(const Operand* from) {
  int32_t word = 0;
  std::memcpy(&word, from, sizeof word);
  return splat_ints(word);
}

template <int Rows, int Vectors>
FORGE_INLINE void accumulate(const Operand* a, Dim stride, const int8_t* weights, Dim quads,
                             Ints (&sums)[Rows][Vectors]) {
  const int8_t* end = weights + quads * kQuadWords * kWordBytes;
  FORGE_NO_UNROLL
  do {
    Ints words[Vectors];
    FORGE_UNROLL
    for (int v = 0; v < Vectors; ++v) words[v] = load_ints(weights + v * sizeof(Ints));
    FORGE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Ints row = splat_row_word(a + r * stride);
      FORGE_UNROLL
      for (int v = 0; v < Vectors; ++v) sums[r][v] = dot(sums[r][v], row, words[v]);
    }
    a += kWordK;
    weights += kWordBytes;
  } while (weights != end);
}

#endif
#endif

}  // namespace forge::rt::FORGE_ISA
