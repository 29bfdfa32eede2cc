#include "runtime/microkernels/integer/lookup_table.h"

#include "runtime/microkernels/integer/int_simd.h"

namespace forge::rt::FORGE_ISA {
namespace {

#if defined(FORGE_ISA_avx512)

// The table is 128 pairs of entries, and one permutation of int16 picks among 64.
class VectorTable {
 public:
  static constexpr Dim kWidth = 32;

  explicit VectorTable(const uint8_t* table) { std::memcpy(pairs_, table, sizeof pairs_); }

  FORGE_INLINE void look_up(const uint8_t* in, uint8_t* out) const {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in));
    const Ints indices = _mm512_cvtepu8_epi16(bytes);
    const Ints pair_indices = _mm512_srli_epi16(indices, 1);
    const Ints pairs = _mm512_mask_blend_epi16(
        _mm256_movepi8_mask(bytes), _mm512_permutex2var_epi16(pairs_[0], pair_indices, pairs_[1]),
        _mm512_permutex2var_epi16(pairs_[2], pair_indices, pairs_[3]));
    const Ints shifts = _mm512_srli_epi16(_mm512_slli_epi16(indices, 15), 12);
    const Ints entries =
        _mm512_srai_epi16(_mm512_slli_epi16(_mm512_srlv_epi16(pairs, shifts), 8), 8);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), _mm512_cvtsepi16_epi8(entries));
  }

 private:
  Ints pairs_[4];
};

#elif defined(FORGE_ISA_avx2)

// PSHUFB picks among 16 entries, and gives 0 for a negative index. Each half of the table is held
// as the differences between its eight rows, of which an index takes those up to its own.
class VectorTable {
 public:
  static constexpr Dim kWidth = 32;

  explicit VectorTable(const uint8_t* table) {
    const auto* entries = reinterpret_cast<const int8_t*>(table);
    for (int row = 0; row < 16; ++row) {
      const Bytes before = row % 8 == 0 ? splat_bytes(0) : load_bytes(entries + 16 * (row - 1));
      differences_[row] =
          _mm256_broadcastsi128_si256(_mm_xor_si128(load_bytes(entries + 16 * row), before));
    }
  }

  FORGE_INLINE void look_up(const uint8_t* in, uint8_t* out) const {
    const Ints x = load_ints(in);
    Ints index = _mm256_and_si256(x, _mm256_set1_epi8(0x7F));
    Ints halves[2] = {};
    FORGE_UNROLL
    for (int row = 0; row < 8; ++row) {
      FORGE_UNROLL
      for (int half = 0; half < 2; ++half) {
        const Ints difference = _mm256_shuffle_epi8(differences_[8 * half + row], index);
        halves[half] = _mm256_xor_si256(halves[half], difference);
      }
      index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
    }
    store_ints(out, _mm256_blendv_epi8(halves[0], halves[1], x));
  }

 private:
  Ints differences_[16];
};

#elif defined(FORGE_NEON_64)

// TBL picks among 32 entries as quickly as among 16, and gives 0 for a larger index.
class VectorTable {
 public:
  static constexpr Dim kWidth = 32;

  explicit VectorTable(const uint8_t* table) {
    FORGE_UNROLL
    for (int part = 0; part < 4; ++part) parts_[part] = vld1q_u8_x4(table + 64 * part);
  }

  FORGE_INLINE void look_up(const uint8_t* in, uint8_t* out) const {
    const uint8x16_t x[2] = {vld1q_u8(in), vld1q_u8(in + 16)};
    FORGE_UNROLL
    for (int half = 0; half < 2; ++half) {
      uint8x16_t y = vqtbl4q_u8(parts_[0], x[half]);
      FORGE_UNROLL
      for (int part = 1; part < 4; ++part) {
        const uint8x16_t index = veorq_u8(x[half], vdupq_n_u8(static_cast<uint8_t>(64 * part)));
        y = vorrq_u8(y, vqtbl4q_u8(parts_[part], index));
      }
      vst1q_u8(out + 16 * half, y);
    }
  }

 private:
  uint8x16x4_t parts_[4];
};

#else

// Their vector lookups are too short to gain on scalar loads.
class VectorTable {
 public:
  static constexpr Dim kWidth = 4;

  explicit VectorTable(const uint8_t* table) : table_(table) {}

  FORGE_INLINE void look_up(const uint8_t* in, uint8_t* out) const {
    const uint8_t entries[kWidth] = {table_[in[0]], table_[in[1]], table_[in[2]], table_[in[3]]};
    std::memcpy(out, entries, kWidth);
  }

 private:
  const uint8_t* table_;
};

#endif

}  // namespace

void look_up_bytes(const uint8_t* table, const uint8_t* in, uint8_t* out, Dim count) {
  const VectorTable vectors(table);
  Dim i = 0;
  FORGE_NO_UNROLL
  for (; i + VectorTable::kWidth <= count; i += VectorTable::kWidth)
    vectors.look_up(in + i, out + i);
  FORGE_NO_UNROLL
  for (; i < count; ++i) out[i] = table[in[i]];
}

}  // namespace forge::rt::FORGE_ISA
