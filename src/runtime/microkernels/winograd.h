#pragma once

#include "runtime/microkernels/gemm.h"

// Convolution by Winograd's method. Along an axis, 6 inputs give 4 outputs of a 3-wide filter with
// 6 multiplications instead of 12, which is F(4, 3), or 3 outputs of a 4-wide one, F(3, 4). A
// longer window is cut into such pieces.
//
// The input transform and the filter transform each give values at 6 points, or at 6 x 6. Each
// point has a GEMM of its own over the channels, and the output transform interpolates from those.
// The filter is transformed as it is needed, so it takes no more room than a direct convolution's.
namespace forge::rt {

constexpr int kAxisPoints = 6;
// The filter is transformed for this many input channels at a time, so that it stays in the
// first-level cache.
constexpr Dim kWinogradK = 32;
// No instruction set works on more output channels at once, or on tiles in larger groups.
constexpr Dim kWinogradColumns = 2 * kPanel;
constexpr Dim kWinogradTileUnit = 4;
constexpr Dim kTransformedFilterFloats = 2 * kAxisPoints * (kWinogradK * kWinogradColumns + kPanel);

struct WinogradAxis {
  Dim input;
  Dim output;
  Dim size;  // of the window
  Dim dilation;
  Dim before;
  // In floats, from one pixel or kernel position to the next.
  Dim input_step;
  Dim output_step;
  Dim position_step;

  Dim piece_size;  // kernel positions: 3, 4, or 1 if the axis is not transformed
  Dim outputs;     // of a tile
  Dim pieces;
  Dim tiles;
};

struct Winograd {
  WinogradAxis outer;  // transformed only if both axes have pieces of 3
  WinogradAxis inner;
  Dim channels;
  Dim points;
  const float* input;
  const float* panels;
  const float* zeros;  // as many as the channels, and as kWinogradK rows of a panel
  Output output;
  const float* gains;  // of winograd_gains()
  uint8_t* inexact;    // a flag for each output pixel
};

// The working memory for a range of tiles. Each point is followed by a cache line's gap, lest all
// fall into one set of the cache.
struct WinogradBlock {
  Range tiles;
  float* inputs;     // [pieces, blocks of channels, points, tiles, kWinogradK]
  Dim input_stride;  // between points
  float* sums;       // [points, tiles, the columns in hand]
  Dim sum_stride;
  float* weights;  // kTransformedFilterFloats
};

// Gives each input channel's gain: the sum of its weights' squares. The method must not be used
// unless the filter is dense, with weight at every kernel position, as a masked filter would seem
// to draw on pixels that it ignores.
FORGE_MICROKERNEL(winograd_gains, (avx512, avx2), const Winograd& conv, float* gains,
                  bool& is_dense)

// Fills in the block's inputs. Unless `in_range` is null, a tile whose inputs span too wide a range
// (winograd_range.h) has its output pixels flagged, and clears it.
FORGE_MICROKERNEL(winograd_inputs, (avx512, avx2), const Winograd& conv, const WinogradBlock& block,
                  bool* in_range)

// Computes the block's outputs in columns that start at a multiple of kWinogradColumns. A NaN or an
// infinity spoils the whole of its tile, and clears `finite`.
FORGE_MICROKERNEL(winograd_outputs, (avx512, avx2), const Winograd& conv,
                  const WinogradBlock& block, Range columns, bool& finite)

}  // namespace forge::rt
