#include "runtime/kernels/common/strided_copy.h"

#include <algorithm>

namespace forge::rt {
namespace {

using Axis = StridedCopy::Axis;

// The two innermost axes are copied in tiles of about this many runs.
constexpr Dim kTileRuns = 1024;
// A transposing tile is no thinner than this, so that it uses whole cache lines on both sides.
constexpr Dim kTileSide = 32;

// Strides count bytes here. kBytes is the length of a run, or 0 when only `bytes` tells it.
template <size_t kBytes>
void copy_runs(const char* from, char* to, Axis rows, Axis columns, size_t bytes) {
  for (Dim row = 0; row < rows.size; ++row) {
    const char* source = from + row * rows.from;
    char* target = to + row * rows.to;
    for (Dim column = 0; column < columns.size; ++column) {
      std::memcpy(target + column * columns.to, source + column * columns.from,
                  kBytes != 0 ? kBytes : bytes);
    }
  }
}

void copy_tile(const char* from, char* to, Axis rows, Axis columns, size_t bytes) {
  if (columns.size < 8 && rows.size > columns.size) std::swap(rows, columns);
  switch (bytes) {
    case 1:
      return copy_runs<1>(from, to, rows, columns, bytes);
    case 2:
      return copy_runs<2>(from, to, rows, columns, bytes);
    case 4:
      return copy_runs<4>(from, to, rows, columns, bytes);
    case 8:
      return copy_runs<8>(from, to, rows, columns, bytes);
    case 12:
      return copy_runs<12>(from, to, rows, columns, bytes);
    case 16:
      return copy_runs<16>(from, to, rows, columns, bytes);
    default:
      return copy_runs<0>(from, to, rows, columns, bytes);
  }
}

// The part of an axis that a tile covers, in bytes.
Axis tile_part(const Axis& axis, Dim first, Dim limit, Dim element_bytes) {
  return {std::min(limit, axis.size - first), axis.from * element_bytes, axis.to * element_bytes};
}

}  // namespace

Shape strides_of(const Shape& shape) {
  Shape strides = shape;
  Dim stride = 1;
  for (int axis = shape.rank - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride = dim_product(stride, shape[axis]);
  }
  return strides;
}

void StridedCopy::add_axis(Dim size, Dim from_stride, Dim to_stride) {
  empty_ = empty_ || size == 0 || from_.bytes == 0;
  if (empty_ || size == 1) return;
  if (rank_ > 0) {
    Axis& outer = axes_[rank_ - 1];
    if (outer.from == size * from_stride && outer.to == size * to_stride) {
      outer = {outer.size * size, from_stride, to_stride};
      return;
    }
  }
  axes_[rank_++] = {size, from_stride, to_stride};
}

void StridedCopy::add_axis(Dim size, Dim from_stride) {
  for (int i = 0; i < rank_; ++i) axes_[i].to *= size;
  add_axis(size, from_stride, 1);
}

void StridedCopy::skip(Dim from_elements, Dim to_elements) {
  from_start_ += from_elements;
  to_start_ += to_elements;
}

// Removes an axis and gives it, or gives an axis of one element when none is left.
Axis StridedCopy::take_axis(int at) {
  if (rank_ == 0) return {1, 0, 0};
  const Axis axis = axes_[at];
  for (--rank_; at < rank_; ++at) axes_[at] = axes_[at + 1];
  return axis;
}

void StridedCopy::run(Context& c, Transposer transposer) {
  if (empty_) return;
  const auto element_bytes = static_cast<Dim>(element_size(from_.dtype));
  const bool contiguous = rank_ > 0 && axes_[rank_ - 1].from == 1 && axes_[rank_ - 1].to == 1;
  const Dim run_length = contiguous ? take_axis(rank_ - 1).size : 1;
  const Axis columns = take_axis(rank_ - 1);

  // Where the source is dense along an outer axis, this is a transpose: tile that axis.
  int dense_axis = rank_ - 1;
  while (dense_axis >= 0 && axes_[dense_axis].from != run_length) --dense_axis;
  const bool transposes = dense_axis >= 0 && columns.from > run_length;
  const Axis rows = take_axis(transposes ? dense_axis : rank_ - 1);

  const Dim min_rows = transposes ? std::min(rows.size, kTileSide) : 1;
  const Dim tile_columns = std::min(columns.size, kTileRuns / min_rows);
  const Dim tile_rows = std::min(rows.size, std::max(min_rows, kTileRuns / tile_columns));
  const Dim tiles_across = (columns.size - 1) / tile_columns + 1;
  const Dim tiles_down = (rows.size - 1) / tile_rows + 1;
  Dim tiles = tiles_across * tiles_down;
  for (int i = 0; i < rank_; ++i) tiles *= axes_[i].size;

  c.parallel_for(tiles, tile_rows * tile_columns * run_length, [&](Dim begin, Dim end, int) {
    for (Dim tile = begin; tile < end; ++tile) {
      const Dim column = tile % tiles_across * tile_columns;
      const Dim row = tile / tiles_across % tiles_down * tile_rows;
      Dim from = from_start_ + row * rows.from + column * columns.from;
      Dim to = to_start_ + row * rows.to + column * columns.to;
      Dim plane = tile / tiles_across / tiles_down;
      for (int i = rank_ - 1; i >= 0; --i) {
        from += plane % axes_[i].size * axes_[i].from;
        to += plane % axes_[i].size * axes_[i].to;
        plane /= axes_[i].size;
      }
      if (transposer != nullptr && transposes && run_length == 1 && columns.to == 1) {
        transposer(from_.as<float>() + from, columns.from, to_.as<float>() + to, rows.to,
                   std::min(tile_columns, columns.size - column),
                   std::min(tile_rows, rows.size - row));
        continue;
      }
      copy_tile(from_.as<char>() + from * element_bytes, to_.as<char>() + to * element_bytes,
                tile_part(rows, row, tile_rows, element_bytes),
                tile_part(columns, column, tile_columns, element_bytes),
                run_length * element_bytes);
    }
  });
}

void fill_elements(Tensor& to, Dim first, Dim count, const Tensor& value) {
  const size_t element_bytes = element_size(to.dtype);
  const size_t bytes = count * element_bytes;
  if (bytes == 0) return;
  char* target = to.as<char>() + first * element_bytes;
  bool zero = true;
  for (size_t i = 0; i < element_bytes; ++i) zero = zero && value.as<char>()[i] == 0;
  if (zero) {
    std::memset(target, 0, bytes);
    return;
  }
  // Doubles what is there, in pieces that stay in the cache.
  constexpr size_t kMaxBytes = 4096;
  std::memcpy(target, value.data, element_bytes);
  for (size_t done = element_bytes; done < bytes;) {
    const size_t piece = std::min(std::min(done, kMaxBytes), bytes - done);
    std::memcpy(target + done, target, piece);
    done += piece;
  }
}

}  // namespace forge::rt
