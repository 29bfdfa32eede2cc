#include "runtime/microkernels/half/half_winograd.h"

#include "runtime/microkernels/half/half_simd.h"

namespace forge::rt::FORGE_ISA {
namespace halves {
namespace {

// Each transform along one axis.

struct FilterTransform {
  static constexpr int kFrom = 3;
  static constexpr int kTo = 4;

  static FORGE_INLINE void apply(const Halves (&g)[kFrom], Halves (&to)[kTo]) {
    const Halves ends = multiply(add(g[0], g[2]), splat(0.5F));
    to[0] = g[0];
    to[1] = multiply_add(g[1], splat(0.5F), ends);
    to[2] = multiply_add(g[1], splat(-0.5F), ends);
    to[3] = g[2];
  }
};

struct InputTransform {
  static constexpr int kFrom = 4;
  static constexpr int kTo = 4;

  static FORGE_INLINE void apply(const Halves (&d)[kFrom], Halves (&to)[kTo]) {
    to[0] = subtract(d[0], d[2]);
    to[1] = add(d[1], d[2]);
    to[2] = subtract(d[2], d[1]);
    to[3] = subtract(d[1], d[3]);
  }
};

struct OutputTransform {
  static constexpr int kFrom = 4;
  static constexpr int kTo = 2;

  static FORGE_INLINE void apply(const Halves (&m)[kFrom], Halves (&to)[kTo]) {
    to[0] = add(add(m[1], m[2]), m[0]);
    to[1] = subtract(subtract(m[1], m[2]), m[3]);
  }
};

// Along both axes. read(i) and write(i, vector) count row by row.
template <typename Transform, typename Read, typename Write>
FORGE_INLINE void transform_square(const Read& read, const Write& write) {
  constexpr int kFrom = Transform::kFrom;
  constexpr int kTo = Transform::kTo;
  Halves columns[kFrom][kTo];
  Halves line[kFrom];
  FORGE_UNROLL
  for (int x = 0; x < kFrom; ++x) {
    FORGE_UNROLL
    for (int y = 0; y < kFrom; ++y) line[y] = read(y * kFrom + x);
    Transform::apply(line, columns[x]);
  }
  FORGE_UNROLL
  for (int y = 0; y < kTo; ++y) {
    FORGE_UNROLL
    for (int x = 0; x < kFrom; ++x) line[x] = columns[x][y];
    Halves row[kTo];
    Transform::apply(line, row);
    FORGE_UNROLL
    for (int x = 0; x < kTo; ++x) write(y * kTo + x, row[x]);
  }
}

}  // namespace
}  // namespace halves

void half_winograd_filter(const f16* panel, Dim k, f16* to, Dim point_step) {
  if (!halves::kIsUsed) return;
  const Dim length = k * kPanel;
  for (Dim at = 0; at < length; at += kHalfLanes) {
    halves::transform_square<halves::FilterTransform>(
        [&](int i) { return halves::load(panel + i * length + at); },
        [&](int i, const halves::Halves& x) { halves::store(to + i * point_step + at, x); });
  }
}

void half_winograd_input(const f16* const* pixels, Dim channels, f16* to, Dim point_step) {
  if (!halves::kIsUsed) return;
  for (Dim at = 0; at < channels; at += kHalfLanes) {
    halves::transform_square<halves::InputTransform>(
        [&](int i) { return halves::load(pixels[i] + at); },
        [&](int i, const halves::Halves& x) { halves::store(to + i * point_step + at, x); });
  }
}

void half_winograd_output(const HalfWinogradSums& sums, const HalfOutput& output) {
  if (!halves::kIsUsed) return;
  const HalfWinogradSums tile = sums;
  const HalfOutput to = output;
  const halves::Halves low = halves::splat(to.low);
  const halves::Halves high = halves::splat(to.high);
  for (Dim at = 0; at < tile.channels; at += kHalfLanes) {
    const halves::Halves bias = halves::load(to.bias + at);
    halves::transform_square<halves::OutputTransform>(
        [&](int i) { return halves::load(tile.data + i * tile.point_step + at); },
        [&](int i, const halves::Halves& x) {
          if (tile.places[i] < 0) return;
          const Dim place = tile.places[i] + at;
          halves::Halves sum = halves::add(x, bias);
          if (to.addend != nullptr) sum = halves::add(sum, halves::load(to.addend + place));
          halves::store(to.data + place, halves::clamp(sum, low, high));
        });
  }
}

}  // namespace forge::rt::FORGE_ISA
