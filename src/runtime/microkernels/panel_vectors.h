#pragma once

#include "runtime/microkernels/panels.h"
#include "runtime/microkernels/simd.h"

namespace forge::rt::FORGE_ISA {

constexpr int kPanelVectors = kPanel / kLanes;

// The first weight of a column.
FORGE_INLINE const float* column_of(const float* panels, Dim panel_stride, Dim column) {
  const auto at = static_cast<size_t>(column);
  return panels + at / kPanel * panel_stride + at % kPanel;
}

// The weights that lie `vector` packets to the right. A tile that is wider than a panel starts
// where one does, and a narrower tile stays inside its panel.
FORGE_INLINE Packet load_weights(const float* weights, Dim panel_stride, int vector) {
  return load(weights + vector / kPanelVectors * panel_stride + vector % kPanelVectors * kLanes);
}

// Where masks are not free, `lanes` must be kLanes.
FORGE_INLINE Packet load_masked(const float* from, Dim lanes) {
  return kMasksAreFree ? load_part(from, lanes) : load(from);
}
FORGE_INLINE void store_masked(float* to, Packet value, Dim lanes) {
  store_part(to, value, kMasksAreFree ? lanes : kLanes);
}

FORGE_INLINE Dim min(Dim a, Dim b) {
  return a < b ? a : b;
}

// Calls tile(table, shift, first pixel, count), where `shift` is to be added to each address.
template <int Pixels, typename Tile>
FORGE_INLINE void for_each_tile(const Indirection& indirection, Range pixels, int worker,
                                Tile tile) {
  for (Dim pixel = pixels.begin; pixel < pixels.end;) {
    const auto count = static_cast<int>(min(Pixels, pixels.end - pixel));
    TilePointers rows = indirection.locate(indirection, worker, pixel, count, Pixels);
    Dim shift = 0;
    do {
      tile(rows.table, shift, pixel, count);
      pixel += count;
      shift += rows.step;
    } while (--rows.tiles > 0 && pixels.end - pixel >= Pixels);
  }
}

}  // namespace forge::rt::FORGE_ISA
