// A PackedConv that uses Winograd's method (microkernels/winograd.h) for the shapes where that is
// faster, and for the tiles where it is as accurate.
#include <atomic>

#include "runtime/kernel.h"
#include "runtime/kernels/conv/packed_conv.h"
#include "runtime/kernels/matmul/activator.h"
#include "runtime/kernels/matmul/blocking.h"
#include "runtime/microkernels/winograd.h"
#include "runtime/pieces.h"

namespace forge::rt {
namespace {

// A block has enough tiles to repay the filter transform. Beyond that, it has as many as keep
// its transformed inputs in the second-level cache.
constexpr Dim kMinTiles = 48;
constexpr Dim kMaxTiles = 192;
constexpr Dim kCachedInputs = 48 * 1024;

// Measured, in MACs: what it takes to transform one value of an input or output, or of the
// weights, and to load and store a sum. AVX-512's transformed weights overflow the first-level
// cache.
constexpr float kPixelTransformCost = 8;
constexpr float kFilterTransformCost = 6;
constexpr float kWideFilterTransformCost = 9;
constexpr Dim kSumMoveCost = 3;

void cut(WinogradAxis& axis, Dim piece_size) {
  axis.piece_size = piece_size;
  axis.outputs = piece_size == 1 ? 1 : kAxisPoints + 1 - piece_size;
  axis.pieces = divide_up(axis.size, piece_size);
  const Dim span = axis.outputs * axis.dilation;
  axis.tiles = axis.output / span * axis.dilation + minimum(axis.output % span, axis.dilation);
}

enum class Outcome { done, some_pixels_inexact, unusable };

// How a convolution is cut into tiles and blocks, and where those lie in the scratch memory.
class Plan {
 public:
  Plan(const ConvSize& size, const Context& c);

  bool is_faster() const { return faster_; }
  Dim scratch_bytes() const;
  // Sets the flags of the output pixels that it leaves inexact.
  Outcome run(Context& c, uint8_t* inexact);

 private:
  void choose_pieces(const ConvSize& size);
  float cut_axes(const WinogradAxis& outer, Dim outer_piece, const WinogradAxis& inner,
                 Dim inner_piece, Winograd& conv) const;
  float filter_cost(Dim tiles) const;
  Dim count_blocks(Dim tile_floats) const;
  // The zeros, the gains and a flag for each thread come before the threads' own memory.
  Dim shared_floats() const { return zeros_ + gains_ + round_up(threads_, kPanel); }
  WinogradBlock block_of(Context& c, Range tiles, int worker) const;

  Winograd conv_{};
  Dim batch_;
  Dim columns_;
  int threads_;
  Dim min_width_;  // of a direct tile; those here are twice as wide
  bool faster_ = false;
  Dim tiles_ = 0;
  Dim blocks_ = 0;  // threads share out several, or the columns of one
  // In floats.
  Dim input_stride_ = 0;
  Dim sum_stride_ = 0;
  Dim zeros_ = 0;
  Dim gains_ = 0;
  Dim inputs_ = 0;
  Dim work_ = 0;
};

Plan::Plan(const ConvSize& size, const Context& c)
    : batch_(size.window.batch),
      columns_(size.output_channels),
      threads_(c.threads()),
      min_width_(has_all(c.cpu(), CpuFeatures::avx512) ? kPanel : kPanel / 2) {
  const auto [planes, rows, columns] = size.window.axes;
  const bool is_flat = planes.size == 1 && planes.input == 1 && planes.output == 1;
  if (!is_flat || rows.stride != 1 || columns.stride != 1 || size.groups() != 1) return;
  if (maximum(rows.dilation, columns.dilation) > kMaxDim / 8) return;  // a tile's span must fit
  choose_pieces(size);
  if (!faster_) return;

  const Dim tile_inputs = conv_.outer.pieces * conv_.inner.pieces * conv_.points *
                          divide_up(conv_.channels, kWinogradK);
  tiles_ = batch_ * conv_.outer.tiles * conv_.inner.tiles;
  blocks_ = count_blocks(tile_inputs * kWinogradK);
  const Dim height = round_up(divide_up(tiles_, blocks_), kWinogradTileUnit);
  input_stride_ = height * kWinogradK + kPanel;
  sum_stride_ = height * kWinogradColumns + kPanel;
  zeros_ = maximum(divide_up(conv_.channels, kPanel), kWinogradK) * kPanel;
  gains_ = round_up(conv_.channels, kPanel);
  inputs_ = dim_product(tile_inputs, input_stride_);
  work_ = kTransformedFilterFloats + conv_.points * sum_stride_;
}

// For a block of so many tiles. A transform in registers is repeated for each few of them.
float Plan::filter_cost(Dim tiles) const {
  if (min_width_ < kPanel) return kFilterTransformCost;
  return minimum(kWideFilterTransformCost, static_cast<float>(round_up(tiles, kWinogradTileUnit)));
}

// `tile_floats` is the size of one tile's transformed inputs.
Dim Plan::count_blocks(Dim tile_floats) const {
  const Dim max_tiles = minimum(maximum(kCachedInputs / tile_floats, kMinTiles), kMaxTiles);
  // Where slightly smaller blocks are enough for it, the scratch stays under a tenth of the images.
  const Dim images = batch_ * (conv_.outer.input * conv_.inner.input * conv_.channels +
                               conv_.outer.output * conv_.inner.output * columns_);
  const Dim fitting = (images / 10 / threads_ - kTransformedFilterFloats) /
                      (tile_floats + conv_.points * kWinogradColumns) / kWinogradTileUnit *
                      kWinogradTileUnit;
  const bool fits = fitting >= kMinTiles * 3 / 4 && fitting < max_tiles * 5 / 3;
  const Dim blocks = fits ? divide_up(tiles_, minimum(max_tiles, fitting))
                          : (tiles_ + max_tiles * 2 / 3) / max_tiles;
  if (blocks > 1) return round_up(blocks, threads_);

  // Threads that share out the tiles each transform the whole filter. Those that share out the
  // columns each transform all the inputs, which is quicker than reading another core's results.
  // These are the costs for each weight.
  const auto tiles = static_cast<float>(tiles_);
  const Dim units = divide_up(columns_, kWinogradColumns);
  const Dim share = round_up(divide_up(tiles_, threads_), kWinogradTileUnit);
  const float by_tiles = static_cast<float>(share) + filter_cost(share);
  const float by_columns = (tiles + filter_cost(tiles_)) *
                               static_cast<float>(divide_up(units, threads_)) /
                               static_cast<float>(units) +
                           tiles * 2 * kPixelTransformCost / static_cast<float>(columns_);
  return tiles_ >= threads_ && by_tiles < by_columns ? threads_ : 1;
}

// Gives the cost, in MACs of a direct convolution.
float Plan::cut_axes(const WinogradAxis& outer, Dim outer_piece, const WinogradAxis& inner,
                     Dim inner_piece, Winograd& conv) const {
  conv.outer = outer;
  conv.inner = inner;
  cut(conv.outer, outer_piece);
  cut(conv.inner, inner_piece);
  conv.points = outer_piece == 1 ? kAxisPoints : kAxisPoints * kAxisPoints;
  const Dim tiles = batch_ * conv.outer.tiles * conv.inner.tiles;
  const auto rows = static_cast<float>(maximum(tiles, kWinogradTileUnit));
  const auto pieces = static_cast<float>(conv.outer.pieces * conv.inner.pieces);
  const auto over_pieces = [&](Dim count) { return pieces * static_cast<float>(count); };
  const auto width = static_cast<float>(round_up(columns_, 2 * min_width_));
  const float macs =
      rows * width *
      over_pieces(conv.channels + kSumMoveCost * divide_up(conv.channels, kWinogradK));
  const float weights = maximum(rows / kMinTiles, 1.F) * width * over_pieces(conv.channels);
  const float pixels = rows * (width + over_pieces(round_up(conv.channels, min_width_)));
  return static_cast<float>(conv.points) *
         (macs + filter_cost(tiles) * weights + kPixelTransformCost * pixels);
}

void Plan::choose_pieces(const ConvSize& size) {
  const Dim channels = size.window.channels;
  const auto axis_of = [&](const Window::Axis& axis, const Window::Axis& within) {
    return WinogradAxis{axis.input,
                        axis.output,
                        axis.size,
                        axis.dilation,
                        axis.before,
                        within.input * channels,
                        within.output * columns_,
                        within.size * channels * kPanel,
                        0,
                        0,
                        0,
                        0};
  };
  const WinogradAxis down = axis_of(size.window.axes[1], size.window.axes[2]);
  const WinogradAxis across = axis_of(size.window.axes[2], {});
  const bool is_tall = down.size > across.size;

  // The narrowest tile waits for its loads.
  const Dim direct_width = maximum(round_up(columns_, min_width_), min_width_ * 3 / 2);
  // Small GEMMs run further below the processor's peak, so the gain must be clear.
  constexpr float kMargin = 0.95F;
  float min_cost = kMargin * static_cast<float>(size.window.output_pixels()) *
                   static_cast<float>(size.window.kernel_size() * channels) *
                   static_cast<float>(direct_width);
  constexpr Dim kChoices[][2] = {{3, 3}, {1, 3}, {1, 4}};
  for (const auto& [outer_piece, inner_piece] : kChoices) {
    Winograd conv{};
    conv.channels = channels;
    const float cost =
        cut_axes(is_tall ? across : down, outer_piece, is_tall ? down : across, inner_piece, conv);
    if (cost >= min_cost) continue;
    min_cost = cost;
    conv_ = conv;
    faster_ = true;
  }
}

Dim Plan::scratch_bytes() const {
  const Dim own = dim_product(dim_sum(inputs_, work_), threads_);
  return dim_product(dim_sum(own, shared_floats()), sizeof(float));
}

WinogradBlock Plan::block_of(Context& c, Range tiles, int worker) const {
  float* work = c.scratch<f32>() + shared_floats() + worker * (work_ + inputs_);
  return {tiles, work + work_, input_stride_, work + kTransformedFilterFloats, sum_stride_, work};
}

Outcome Plan::run(Context& c, uint8_t* inexact) {
  std::memset(c.scratch<f32>(), 0, shared_floats() * sizeof(float));
  float* gains = c.scratch<f32>() + zeros_;
  conv_.input = c.input(0).as<f32>();
  conv_.panels = c.input(1).as<f32>();
  conv_.zeros = c.scratch<f32>();
  conv_.output = output_with_epilogue(c, 2, c.params<ConvParams>().clamp);
  conv_.gains = gains;
  conv_.inexact = inexact;
  bool is_dense = false;
  microkernel::winograd_gains(c.cpu())(conv_, gains, is_dense);
  if (!is_dense) return Outcome::unusable;

  std::atomic<bool> all_in_range{true};
  const auto input_transform = [&](const WinogradBlock& block, bool checks) {
    bool in_range = true;
    microkernel::winograd_inputs(c.cpu())(conv_, block, checks ? &in_range : nullptr);
    if (!in_range) all_in_range.store(false, std::memory_order_relaxed);
  };
  std::atomic<bool> all_finite{true};
  const auto compute = [&](const WinogradBlock& block, Range columns) {
    bool finite = true;
    microkernel::winograd_outputs(c.cpu())(conv_, block, columns, finite);
    if (!finite) all_finite.store(false, std::memory_order_relaxed);
  };
  if (blocks_ > 1) {
    c.parallel_for(blocks_, dim_product(inputs_, columns_), [&](Dim begin, Dim end, int worker) {
      for (Dim i = begin; i < end; ++i) {
        const Range tiles{run_start(tiles_, blocks_, i), run_start(tiles_, blocks_, i + 1)};
        const WinogradBlock block = block_of(c, tiles, worker);
        input_transform(block, true);
        compute(block, {0, columns_});
      }
    });
  } else {
    auto* has_inputs = reinterpret_cast<uint8_t*>(gains + gains_);
    const auto take_columns = [&](Dim begin, Dim end, int worker) {
      const WinogradBlock block = block_of(c, {0, tiles_}, worker);
      if (begin == 0 || has_inputs[worker] == 0) input_transform(block, begin == 0);
      has_inputs[worker] = 1;
      compute(block, {begin * kWinogradColumns, minimum(end * kWinogradColumns, columns_)});
    };
    c.parallel_for(divide_up(columns_, kWinogradColumns), dim_product(inputs_, kWinogradColumns),
                   take_columns);
  }
  if (!all_finite.load(std::memory_order_relaxed)) return Outcome::unusable;
  return all_in_range.load(std::memory_order_relaxed) ? Outcome::done
                                                      : Outcome::some_pixels_inexact;
}

// The flags lie past the scratch memory of both ways.
Dim flags_offset(const Context& c, const ConvSize& size, const Plan& plan) {
  return maximum(conv_indirection(size).scratch_bytes(c.threads()), plan.scratch_bytes());
}

// Computes directly each group of pixels in which one is flagged.
void redo_inexact(Context& c, const ConvSize& size, const uint8_t* inexact) {
  constexpr Dim kGroup = 2 * kMaxTileRows;
  const Dim pixels = size.window.output_pixels();
  const auto any_flagged = [&](Dim begin, Dim end) {
    uint8_t any = 0;
    for (Dim i = begin; i < minimum(end, pixels); ++i) any |= inexact[i];
    return any != 0;
  };

  IndirectionBuffer indirection = conv_indirection(size);
  indirection.use_scratch(c.scratch<char>());
  indirection.read_from(c.input(0).as<f32>());
  const Gemm gemm{&indirection,
                  c.input(0).as<f32>(),
                  indirection.positions(),
                  indirection.kc(),
                  c.input(1).as<f32>(),
                  output_with_epilogue(c, 2, c.params<ConvParams>().clamp)};
  const Dim cost =
      dim_product(kGroup * size.output_channels, indirection.positions() * indirection.kc());
  c.parallel_for(divide_up(pixels, kGroup), cost, [&](Dim begin, Dim end, int worker) {
    for (Dim group = begin; group < end; ++group) {
      const Dim first = group * kGroup;
      while (group < end && any_flagged(group * kGroup, (group + 1) * kGroup)) ++group;
      const Range rows{first, minimum(group * kGroup, pixels)};
      if (rows.end > rows.begin)
        blocked_gemm(c.cpu(), gemm, rows, {0, size.output_channels}, worker);
    }
  });
}

// False if all of the output is still to be computed directly. That puts each NaN and infinity just
// where TensorFlow does.
bool convolve_by_tiles(Context& c, const ConvSize& size) {
  Plan plan(size, c);
  if (c.uses_reference() || !plan.is_faster()) return false;
  uint8_t* inexact = c.scratch<uint8_t>() + flags_offset(c, size, plan);
  std::memset(inexact, 0, size.window.output_pixels());
  const Outcome outcome = plan.run(c, inexact);
  if (outcome == Outcome::some_pixels_inexact) redo_inexact(c, size, inexact);
  return outcome != Outcome::unusable;
}

Status winograd(Context& c) {
  ConvSize size;
  FORGE_TRY(resolve_packed(c, size));
  if (!convolve_by_tiles(c, size)) {
    convolve_directly(c, size);
    return Status::ok;
  }
  const FunctionActivator activator(c.cpu(), c.params<ConvParams>().activation);
  const Output output = output_with_epilogue(c, 2, {}, activator.or_null());
  if (output.activator == nullptr) return Status::ok;
  c.parallel_for(
      size.window.output_pixels(), 8 * size.output_channels,
      [&](Dim begin, Dim end, int) { activate(output, {begin, end}, {0, size.output_channels}); });
  return Status::ok;
}

}  // namespace

Status winograd_conv_shape(Context& c) {
  ConvSize size;
  FORGE_TRY(set_packed_shape(c, size));
  c.reserve_scratch(conv_indirection(size).scratch_bytes(c.threads()));
  const Shape& output = c.output(0).shape;
  // An output that is too large is refused once this rule returns.
  if (!c.input(0).shape.is_known() || output.count() == 0 || output.count() > kMaxDim / 8) {
    return Status::ok;
  }
  const Plan plan(size, c);
  if (plan.is_faster()) {
    c.reserve_scratch(dim_sum(flags_offset(c, size, plan), size.window.output_pixels()));
  }
  return Status::ok;
}

FORGE_KERNEL(WinogradConv, (f32), winograd)

}  // namespace forge::rt
