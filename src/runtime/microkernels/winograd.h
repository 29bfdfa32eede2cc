#pragma once

#include "runtime/microkernels/gemm.h"

// Convolution by Winograd's method. Along an axis, 6 inputs and 3 taps give 4 outputs with 6
// multiplies instead of 12, or 4 taps give 3 outputs. A longer window is cut into such pieces.
//
// A tile's inputs and the taps are each turned into values at 6 points, or at 6 x 6. Each point
// has a matrix product of its own over the channels, and the outputs are interpolated from those.
// The weights are turned as they are needed, so they take no more room than a direct convolution's.
namespace forge::rt {

constexpr int kAxisPoints = 6;
// Weights are turned for this many input channels at a time, so that they stay in the first-level
// cache.
constexpr Dim kWinogradDepth = 32;
// No instruction set works on more output channels at once, or on tiles in larger groups.
constexpr Dim kWinogradColumns = 2 * kPanel;
constexpr Dim kWinogradTileUnit = 4;
constexpr Dim kTurnedWeights = 2 * kAxisPoints * (kWinogradDepth * kWinogradColumns + kPanel);

struct WinogradAxis {
  Dim input;
  Dim output;
  Dim size;  // of the window
  Dim dilation;
  Dim before;
  // In floats, from one pixel or tap to the next.
  Dim input_step;
  Dim output_step;
  Dim tap_step;

  Dim taps;     // in a piece: 3, 4, or 1 if the axis is not turned
  Dim outputs;  // of a tile
  Dim pieces;
  Dim tiles;
};

struct Winograd {
  WinogradAxis outer;  // turned only if both axes have pieces of 3 taps
  WinogradAxis inner;
  Dim channels;
  Dim points;
  const float* input;
  const float* panels;
  const float* zeros;  // as many as the channels, and as kWinogradDepth rows of a panel
  Output output;
  const float* gains;  // of winograd_gains()
  uint8_t* inexact;    // a flag for each output pixel
};

// The working memory for a range of tiles. Each point is followed by a cache line's gap, lest all
// fall into one set of the cache.
struct WinogradBlock {
  Range tiles;
  float* inputs;     // [pieces, blocks of channels, points, tiles, kWinogradDepth]
  Dim input_stride;  // between points
  float* sums;       // [points, tiles, the columns in hand]
  Dim sum_stride;
  float* weights;  // kTurnedWeights
};

// Gives each input channel's gain: the sum of its weights' squares. The method must not be used
// unless all taps count, as a masked filter would seem to draw on pixels that it ignores.
FORGE_TUNED(winograd_gains, const Winograd& conv, float* gains, bool& all_taps_count)

// Fills in the block's inputs for some of its tiles. One whose inputs span too wide a range
// (winograd_range.h) has its output pixels flagged, and clears `in_range`.
FORGE_TUNED(winograd_inputs, const Winograd& conv, const WinogradBlock& block, Range tiles,
            bool& in_range)

// Computes the block's outputs in columns that start at a multiple of kWinogradColumns. A NaN or an
// infinity spoils the whole of its tile, and clears `finite`.
FORGE_TUNED(winograd_outputs, const Winograd& conv, const WinogradBlock& block, Range columns,
            bool& finite)

}  // namespace forge::rt
