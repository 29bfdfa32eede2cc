// The tiles of a grouped convolution. A strip of pixels is located once, and crosses all groups.
#include "runtime/microkernels/grouped.h"

#include "runtime/microkernels/gemm_tiles.h"
#include "runtime/microkernels/permute.h"

namespace forge::rt::FORGE_ISA {
namespace {

// Also serves tiles of one packet whose lanes belong to several groups.
struct GroupTiles : Tiles {
  const int32_t* first_channels;
  // Those that the first such tile reads, which fit in a packet.
  Range channels;
};

// The groups' channels are loaded together, and each step hands every lane one of its own group's.
Dim run_mixed_tiles(const Tiles& base) {
  const auto& tiles = static_cast<const GroupTiles&>(base);
  const Dim channels = tiles.channels.end - tiles.channels.begin;
  Dim shift = 0;
  Dim at = tiles.first_output;
  Dim column = tiles.columns.begin;
  do {
    Accumulators<kRows, 1> sums;
    sums.start(tiles.output.bias, column);
    const float* weights = column_of(tiles.panels, tiles.panel_stride, column);
    const LaneIndices firsts = add_to_indices(load_indices(tiles.first_channels + column),
                                              -static_cast<int32_t>(tiles.channels.begin + shift));
    const float* const* table = tiles.rows;
    for (Dim left = tiles.positions; left > 0; --left, table += kRows) {
      Packet inputs[kRows];
      FORGE_UNROLL
      for (int r = 0; r < kRows; ++r) {
        inputs[r] = load_part(table[r] + tiles.first_k + shift, channels);
      }
      LaneIndices lanes = firsts;
      FORGE_NO_UNROLL
      for (Dim k = tiles.k_size; k > 0; --k, weights += kPanel) {
        const Packet right = load(weights);
        FORGE_UNROLL
        for (int r = 0; r < kRows; ++r) {
          sums.at[r][0] = pmadd(permute(inputs[r], lanes), right, sums.at[r][0]);
        }
        lanes = add_to_indices(lanes, 1);
      }
    }
    finish(sums, tiles.output, at, tiles.last_lanes);
    shift += tiles.tile_step;
    at += kLanes;
    column += kLanes;
  } while (column + kLanes <= tiles.columns.end);
  return column;
}

// One strip of pixels.
struct Strip {
  Dim shift;  // of its pointers
  Dim pixel;
  int count;
};

class Groups {
 public:
  Groups(const GroupedGemm& conv, Range columns)
      : columns_(columns),
        width_(conv.width),
        first_group_end_((columns.begin / width_ + 1) * width_),
        mixes_(width_ < kLanes && 2 * conv.gemm.kc <= kLanes),
        fills_packets_(kLanes % width_ == 0 && conv.gemm.kc <= width_) {
    tiles_.positions = conv.gemm.positions;
    tiles_.k_size = conv.gemm.kc;
    tiles_.strips = 1;
    tiles_.panels = conv.gemm.panels;
    tiles_.panel_stride = conv.gemm.positions * conv.gemm.kc * kPanel;
    tiles_.output = conv.gemm.output;
    tiles_.first_channels = conv.first_channels;
  }

  void run(const float* const* table, Strip strip) {
    tiles_.rows = table;
    Dim group_end = first_group_end_;
    for (Dim column = columns_.begin; column < columns_.end;) {
      while (group_end <= column) group_end += width_;
      tiles_.first_k = strip.shift + tiles_.first_channels[column];
      const Choice choice =
          kPermutes && mixes_ ? mix_groups(column) : take_group(column, group_end);
      column = run_shape(choice.shape, tiles_, strip.pixel, strip.count, {column, choice.end});
    }
  }

 private:
  struct Choice {
    TileShape shape;
    Dim end;
  };

  // Where a tile is just one group wide, a single call takes all the groups.
  Choice take_group(Dim column, Dim group_end) {
    const Dim end = min(group_end, columns_.end);
    const TileShape shape = choose_tile<kRows, kGemmVectors, 1>({column, end});
    const bool is_whole = shape.width == width_ && end - column == width_;
    tiles_.tile_step = is_whole ? tiles_.k_size : 0;
    if (is_whole) return {shape, columns_.end};
    // A narrow tile may only be there to reach the start of a wide one.
    const bool is_widest = shape.width == kGemmVectors * kLanes;
    return {shape, is_widest ? end : min(end, tile_start(column, shape.width) + shape.width)};
  }

  // As many groups as have their columns in one packet, and their channels in another.
  Choice mix_groups(Dim column) {
    const int32_t* firsts = tiles_.first_channels;
    const Dim start = tile_start(column, kLanes);
    Dim end = min(start + kLanes, columns_.end);
    while (firsts[end - 1] + tiles_.k_size - firsts[column] > kLanes) --end;
    tiles_.channels = {firsts[column], firsts[end - 1] + tiles_.k_size};
    tiles_.tile_step = tiles_.channels.end - tiles_.channels.begin;
    const bool repeats = fills_packets_ && end - column == kLanes;
    return {{run_mixed_tiles, kRows, kLanes}, repeats ? columns_.end : end};
  }

  GroupTiles tiles_{};
  Range columns_;
  Dim width_;
  Dim first_group_end_;
  bool mixes_;
  bool fills_packets_;  // all in the same way
};

}  // namespace

void grouped_block(const GroupedGemm& conv, Range pixels, Range columns, int worker) {
  const Output& output = conv.gemm.output;
  Groups groups(conv, columns);
  for_each_tile<kRows>(*conv.gemm.indirection, pixels, worker,
                       [&](const float* const* table, Dim shift, Dim pixel, int count) {
                         groups.run(table, {shift, pixel, count});
                         if (output.activator == nullptr) return;
                         output.activator->apply(
                             *output.activator, output.data + pixel * output.stride + columns.begin,
                             output.stride, count, columns.end - columns.begin);
                       });
}

}  // namespace forge::rt::FORGE_ISA
