#pragma once

#include "runtime/kernels/common/window.h"
#include "runtime/microkernels/panels.h"

namespace forge::rt {

// Points a tile at its pixels' taps in the input itself, or at zeros for the padding. The table is
// made afresh for each tile, so it stays in the first-level cache and its size is independent of
// the image's.
class Taps : public RowSource {
 public:
  // A segment is `channels` floats of one tap. With `whole_rows` it is a row of the window
  // instead, which suits inputs with few channels; rows that cross an edge are then copied. A small
  // image is mostly edges, and is copied whole, with its padding.
  Taps(const Window& window, Dim channels, bool whole_rows);

  Dim segments() const { return segments_; }
  Dim run() const { return run_; }

  Dim scratch_bytes(int threads) const;
  void use_scratch(char* scratch);
  // Takes the first pixel's first channel. The tiles count their output pixels from `first` on.
  void read_from(const float* input, Dim first = 0);

 private:
  static TileRows locate_tile(const RowSource& source, int worker, Dim first, int count, int width);
  void plan_padded_copy();
  // From a window's first float to each segment.
  Dim* offsets() const { return reinterpret_cast<Dim*>(scratch_ + zeros_bytes_ + image_bytes_); }
  Dim shared_bytes() const;
  Dim unpadded_pixels(const Window::Place& place) const;
  void locate_unpadded(const Window::Place& place, int count, int width, const float** table) const;
  void locate_run(const Window::Place& place, int count, int width, const float** table,
                  float* copies) const;
  const float* edge_segment(const float* row, Dim x, float* copy) const;

  // The scratch holds zeros, the padded image if there is one, the offsets, and each worker's own.
  const Window& unpadded_;
  Window window_;  // for the image that the tiles read
  Dim span_;       // the pixels in a segment
  Dim segments_;
  Dim run_;
  Dim zeros_bytes_;
  Dim image_bytes_ = 0;
  Dim table_bytes_;
  Dim worker_bytes_;
  char* scratch_ = nullptr;
  const float* input_ = nullptr;
  Dim first_ = 0;
};

}  // namespace forge::rt
