#include "runtime/kernels/conv/sliding_window.h"

#include "runtime/kernels/matmul/epilogue.h"

namespace forge::rt {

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
  band.input_width = across.input;
  band.output_width = across.output;
  band.stride = across.stride;
  band.dilation = across.dilation;
  band.before = across.before;
  band.panels = panels;
  for (Dim first = rows.begin; first < rows.end; first += band.rows) {
    band.rows = minimum<Dim>(kMaxSlidingRows, rows.end - first);
    band.output = output_from(output, (first - rows.begin) * across.output);
    for (Dim row = 0; row < band.rows; ++row) {
      Dim y = (first + row) * down.stride - down.before;
      for (Dim position = 0; position < down.size; ++position, y += down.dilation) {
        band.inputs[row][position] = y >= 0 && y < down.input ? input.at(y) : nullptr;
      }
    }
    microkernel::slide_band(cpu)(band, channels);
    activate(band.output, {0, band.rows * across.output}, channels);
  }
}

}  // namespace forge::rt
