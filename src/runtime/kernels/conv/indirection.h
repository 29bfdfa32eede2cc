#pragma once

#include "runtime/kernels/common/window.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// For each kernel position, points a tile at its pixels in the input itself, or at zeros for the
// padding. The table is made afresh for each tile, so it stays in the first-level cache and its
// size is independent of the image's.
class IndirectionBuffer : public Indirection {
 public:
  // Each pointer leads to kc() floats: the `channels` of one kernel position. With `whole_rows` a
  // row of the window counts as one position, which suits inputs with few channels; rows that cross
  // an edge are then copied. A small image is mostly edges, and is copied whole, with its padding.
  IndirectionBuffer(const Window& window, Dim channels, bool whole_rows);

  Dim positions() const { return positions_; }
  Dim kc() const { return kc_; }

  Dim scratch_bytes(int threads) const;
  void use_scratch(char* scratch);
  // Takes the first pixel's first channel. The tiles count their output pixels from `first` on.
  void read_from(const float* input, Dim first = 0);

 private:
  static TilePointers locate_tile(const Indirection& source, int worker, Dim first, int count,
                                  int width);
  void plan_padded_copy();
  // From a window's first float to each position.
  Dim* offsets() const { return reinterpret_cast<Dim*>(scratch_ + zeros_bytes_ + image_bytes_); }
  Dim shared_bytes() const;
  Dim unpadded_pixels(const Window::Place& place) const;
  void locate_unpadded(const Window::Place& place, int count, int width, const float** table) const;
  void locate_padded(const Window::Place& place, int count, int width, const float** table,
                     float* copies) const;
  const float* copy_edge(const float* row, Dim x, float* copy) const;

  // The scratch holds zeros, the padded image if there is one, the offsets, and each worker's own.
  const Window& unpadded_;
  Window window_;  // for the image that the tiles read
  Dim span_;       // the pixels at one position
  Dim positions_;
  Dim kc_;
  Dim zeros_bytes_;
  Dim image_bytes_ = 0;
  Dim table_bytes_;
  Dim worker_bytes_;
  Dim unpadded_end_ = 0;  // the first output column whose window ends in the padding
  char* scratch_ = nullptr;
  const float* input_ = nullptr;
  Dim first_ = 0;
};

}  // namespace forge::rt
