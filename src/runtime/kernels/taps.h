#pragma once

#include "runtime/kernels/window.h"
#include "runtime/tuned/panels.h"

namespace forge::rt {

// Points a tile at its pixels' taps in the input itself, or at zeros for the padding. The table is
// made afresh for each tile, so it stays in the first-level cache and its size is independent of
// the image's.
class Taps : public RowSource {
 public:
  // A segment is `channels` floats of one tap. With `whole_rows` it is a row of the window
  // instead, which suits inputs with few channels; only rows that cross an edge are then copied.
  Taps(const Window& window, Dim channels, bool whole_rows);

  Dim segments() const { return segments_; }
  Dim run() const { return run_; }

  Dim scratch_bytes(int threads) const;
  void use_scratch(char* scratch);
  // The first pixel's first channel.
  void read_from(const float* input) { input_ = input; }

 private:
  static TileRows locate_tile(const RowSource& source, int worker, Dim first, int count, int width);
  Dim unpadded_pixels(const Window::Place& place) const;
  void locate_run(const Window::Place& place, int count, int width, const float** table,
                  float* copies) const;
  const float* edge_segment(const float* row, Dim x, float* copy) const;

  const Window& window_;
  Dim span_;  // the pixels in a segment
  Dim segments_;
  Dim run_;
  Dim zeros_bytes_;
  Dim table_bytes_;
  Dim worker_bytes_;
  char* scratch_ = nullptr;
  const float* input_ = nullptr;
};

}  // namespace forge::rt
