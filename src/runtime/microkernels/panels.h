#pragma once

#include <limits>

#include "runtime/shape.h"

namespace forge::rt {

// Weights have one layout on every target. A matrix of [K, N] is cut into panels of 16
// columns, the last filled up with zeros, and stored as [panels, K, 16].
constexpr Dim kPanel = 16;

// The most output pixels that a tile of any instruction set works on at once.
constexpr int kMaxTileRows = 6;

struct Range {
  Dim begin;
  Dim end;
};

// A function for outputs that have just been stored. It is reached through a pointer, so that one
// copy serves every tile, and a library without it has none.
struct Activator {
  void (*apply)(const Activator&, float* data, Dim stride, Dim rows, Dim columns);
};

// The bound of an output that has none.
constexpr float kUnbounded = std::numeric_limits<float>::infinity();

// The epilogue: what a microkernel does with its accumulators. The output's rows lie `stride`
// floats apart.
struct Output {
  float* data;
  Dim stride;
  const float* bias;    // null, or filled up to whole panels
  const float* addend;  // null, or laid out as `data`, which it may be
  float low;
  float high;
  const Activator* activator = nullptr;  // comes last
};

// Where the input of a tile of `width` output pixels lies.
struct TilePointers {
  const float* const* table;  // [kernel positions, width]
  // So many whole tiles, this one included, have that table, each `step` floats further on.
  Dim tiles;
  Dim step;
};

// A convolution's input, read in place through an indirection buffer: a table of pointers. Of a
// tile's pixels from `first` on only `count` exist, and the rest of its table is merely safe to
// read.
struct Indirection {
  TilePointers (*locate)(const Indirection&, int worker, Dim first, int count, int width);
};

}  // namespace forge::rt
