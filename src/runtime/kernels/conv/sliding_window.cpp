#include "runtime/kernels/conv/sliding_window.h"

#include "runtime/kernels/matmul/epilogue.h"

namespace forge::rt {
namespace {

// False if there are none.
bool find_window_rows(const Window::Axis& down, const ImageRows<float>& input, Dim row,
                      WindowRows& window) {
  window.count = window.skipped = 0;
  Dim y = row * down.stride - down.before;
  for (Dim left = down.size; left > 0 && y < down.input; --left, y += down.dilation) {
    if (y < 0) {
      ++window.skipped;
    } else {
      window.inputs[window.count++] = input.at(y);
    }
  }
  return window.count > 0;
}

}  // namespace

bool slides(const Window& window) {
  const Window::Axis& across = window.axes[2];
  // The loops step by some multiples of the dilated pixel.
  return window.rank == 2 && dim_product(across.dilation, window.channels) < kMaxDim / 32 &&
         can_slide(window.axes[1].size, across.size, across.stride, across.dilation);
}

void slide_rows(CpuFeatures cpu, const Window& window, const ImageRows<float>& input,
                const float* panels, const Output& output, Range rows, Range channels) {
  const Window::Axis& down = window.axes[1];
  const Window::Axis& across = window.axes[2];
  SlidingBand band;
  band.size = across.size;
  band.output_width = across.output;
  band.stride = across.stride;
  band.dilation = across.dilation;
  band.before = across.before;
  band.panels = panels;
  for (Dim first = rows.begin; first < rows.end; first += band.rows) {
    band.output = output_from(output, (first - rows.begin) * across.output);
    band.input_width = across.input;
    const Dim limit = minimum<Dim>(kMaxSlidingRows, rows.end - first);
    for (band.rows = 0; band.rows < limit; ++band.rows) {
      if (!find_window_rows(down, input, first + band.rows, band.windows[band.rows])) break;
    }
    if (band.rows == 0) {
      // A row that sees only padding reads an image of no width.
      band.windows[band.rows++] = {{input.data}, 1, 0};
      band.input_width = 0;
    }
    microkernel::slide_band(cpu)(band, channels);
    activate(band.output, {0, band.rows * across.output}, channels);
  }
}

}  // namespace forge::rt
