#pragma once

#include "runtime/microkernels/simd.h"
#include "runtime/microkernels/winograd.h"

// Where the tiles of Winograd's method lie in the images.
namespace forge::rt::FORGE_ISA {

// The first output pixel of a tile. With a dilation, neighbouring tiles interleave.
struct Corner {
  Dim image;
  Dim outer;
  Dim inner;
};

// Walks over the tiles in order, without dividing.
class TileWalk {
 public:
  TileWalk(const Winograd& conv, Dim tile)
      : conv_(conv),
        image_(tile / conv.inner.tiles / conv.outer.tiles),
        outer_(conv.outer, tile / conv.inner.tiles % conv.outer.tiles),
        inner_(conv.inner, tile % conv.inner.tiles) {}

  FORGE_INLINE Corner next() {
    const Corner corner{image_, outer_.start + outer_.phase, inner_.start + inner_.phase};
    if (inner_.advance(conv_.inner) && outer_.advance(conv_.outer)) ++image_;
    return corner;
  }

 private:
  struct Position {
    Position(const WinogradAxis& axis, Dim at)
        : tile(at), phase(at % axis.dilation), start((at - phase) * axis.outputs) {}

    // True if it starts again.
    FORGE_INLINE bool advance(const WinogradAxis& axis) {
      if (++phase == axis.dilation) {
        phase = 0;
        start += axis.outputs * axis.dilation;
      }
      if (++tile < axis.tiles) return false;
      tile = phase = start = 0;
      return true;
    }

    Dim tile;
    Dim phase;
    Dim start;
  };

  const Winograd& conv_;
  Dim image_;
  Position outer_;
  Position inner_;
};

FORGE_INLINE Dim k_blocks(const Winograd& conv) {
  return (conv.channels + kWinogradK - 1) / kWinogradK;
}

// Where the inputs of a tile and a piece lie along an axis, or -1 for padding.
template <int Count>
FORGE_INLINE void locate(const WinogradAxis& axis, Dim corner, Dim piece, Dim (&offsets)[Count]) {
  Dim at = corner - axis.before + piece * axis.piece_size * axis.dilation;
  for (int i = 0; i < Count; ++i, at += axis.dilation) {
    offsets[i] = at >= 0 && at < axis.input ? at * axis.input_step : -1;
  }
}

// How many of a tile's `count` outputs along an axis exist.
FORGE_INLINE int count_outputs(const WinogradAxis& axis, Dim corner, int count) {
  while (count > 0 && corner + (count - 1) * axis.dilation >= axis.output) --count;
  return count;
}

FORGE_INLINE const float* input_image(const Winograd& conv, Corner corner) {
  return conv.input + corner.image * conv.outer.input * conv.inner.input * conv.channels;
}

// In floats, from the start of the output.
FORGE_INLINE Dim first_output(const Winograd& conv, Corner corner) {
  return corner.image * conv.outer.output * conv.inner.output * conv.output.stride +
         corner.outer * conv.outer.output_step + corner.inner * conv.inner.output_step;
}

}  // namespace forge::rt::FORGE_ISA
