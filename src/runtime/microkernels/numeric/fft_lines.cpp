#include "runtime/microkernels/numeric/fft_lines.h"

#include "runtime/microkernels/numeric/pairs.h"

namespace forge::rt::FORGE_ISA {
namespace {

constexpr int kPairs = FloatPairs::kLanes;

// The packet's type is deduced, as GCC warns of one that is named as a template's argument.
template <typename Raw>
FORGE_INLINE void transpose_pairs(FloatPairs (&square)[kPairs], Raw) {
  if constexpr (kPairs > 1) {
    Eigen::internal::PacketBlock<Raw, kPairs> block;
    FORGE_UNROLL
    for (int i = 0; i < kPairs; ++i) block.packet[i] = square[i].bits.raw;
    Eigen::internal::ptranspose(block);
    FORGE_UNROLL
    for (int i = 0; i < kPairs; ++i) square[i].bits.raw = block.packet[i];
  }
}

// In each of these two, `at` is a place in the planes, and `offset` a pair's in the tensor. A
// square has some elements of as many lines, which lie `apart` in the tensor.

struct PairReader {
  const float* tensor;
  FftGroup group;

  FORGE_INLINE void put(FloatPairs pairs, Dim at) const {
    const Complexes z = pairs.widened();
    z.re.store(group.planes.re + at);
    (z.im * group.scales.im).store(group.planes.im + at);
  }
  FORGE_INLINE void move_one(Dim offset, Dim at) const {
    group.planes.re[at] = tensor[2 * offset];
    group.planes.im[at] = tensor[2 * offset + 1] * group.scales.im;
  }
  FORGE_INLINE void move_vector(Dim offset, Dim at) const {
    put(FloatPairs::load(tensor + 2 * offset), at);
  }
  FORGE_INLINE void move_square(Dim offset, Dim apart, Dim at) const {
    FloatPairs square[kPairs];
    FORGE_UNROLL
    for (int i = 0; i < kPairs; ++i)
      square[i] = FloatPairs::load(tensor + 2 * (offset + i * apart));
    transpose_pairs(square, square[0].bits.raw);
    FORGE_UNROLL
    for (int i = 0; i < kPairs; ++i) put(square[i], at + i * group.lines);
  }
};

// Adding zero keeps a negative scale from making silence negative.
struct PairWriter {
  float* tensor;
  FftGroup group;

  FORGE_INLINE FloatPairs take(Dim at) const {
    return FloatPairs::narrowed(
        {Complexes::Part::load(group.planes.re + at) * group.scales.re,
         madd(Complexes::Part::load(group.planes.im + at), group.scales.im, 0)});
  }
  FORGE_INLINE void move_one(Dim offset, Dim at) const {
    tensor[2 * offset] = static_cast<float>(group.planes.re[at] * group.scales.re);
    tensor[2 * offset + 1] = static_cast<float>(group.planes.im[at] * group.scales.im + 0);
  }
  FORGE_INLINE void move_vector(Dim offset, Dim at) const { take(at).store(tensor + 2 * offset); }
  FORGE_INLINE void move_square(Dim offset, Dim apart, Dim at) const {
    FloatPairs square[kPairs];
    FORGE_UNROLL
    for (int i = 0; i < kPairs; ++i) square[i] = take(at + i * group.lines);
    transpose_pairs(square, square[0].bits.raw);
    FORGE_UNROLL
    for (int i = 0; i < kPairs; ++i) square[i].store(tensor + 2 * (offset + i * apart));
  }
};

template <typename Mover>
FORGE_INLINE void move_lines(const Mover mover, LineLayout layout) {
  const auto [size, inner] = layout;
  const Dim lines = mover.group.lines;
  const Dim length = mover.group.length;
  for (Dim line = 0; line < lines;) {
    const Dim column = (mover.group.first + line) % inner;
    const Dim start = (mover.group.first + line) / inner * size * inner + column;
    const bool has_more = line + kPairs <= lines;
    Dim together = 1;
    Dim i = 0;
    if (has_more && column + kPairs <= inner) {
      together = kPairs;
      for (; i < length; ++i) mover.move_vector(start + i * inner, i * lines + line);
    } else if (has_more && inner == 1) {
      together = kPairs;
      for (; i + kPairs <= length; i += kPairs)
        mover.move_square(start + i, size, i * lines + line);
    } else if (lines == 1 && inner == 1) {
      for (; i + kPairs <= length; i += kPairs) mover.move_vector(start + i, i);
    }
    for (Dim k = 0; k < together; ++k, ++line) {
      for (Dim rest = i; rest < length; ++rest) {
        mover.move_one(start + k * size + rest * inner, rest * lines + line);
      }
    }
  }
}

}  // namespace

void fft_read_pairs(const float* tensor, LineLayout layout, FftGroup group) {
  move_lines(PairReader{tensor, group}, layout);
}

void fft_write_pairs(float* tensor, LineLayout layout, FftGroup group) {
  move_lines(PairWriter{tensor, group}, layout);
}

}  // namespace forge::rt::FORGE_ISA
