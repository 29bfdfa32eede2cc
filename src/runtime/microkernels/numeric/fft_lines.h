#pragma once

#include "runtime/microkernels/numeric/fft_passes.h"

// Moves an FFT's lines between a tensor and the planes.
namespace forge::rt {

// Some successive lines. Each part is multiplied by its scale on its way, which for real parts that
// go to the planes is 1.
struct FftGroup {
  FftPlanes planes;
  Dim first;
  Dim lines;
  Dim length;
  FftNumber scales;
};

// Lines along the middle axis of [outer, size, inner].
struct LineLayout {
  Dim size;
  Dim inner;
};

// An element of the tensor is two floats: a complex64, or two neighbouring reals.
FORGE_MICROKERNEL(fft_read_pairs, (avx512, avx2), const float* tensor, LineLayout layout,
                  FftGroup group)
FORGE_MICROKERNEL(fft_write_pairs, (avx512, avx2), float* tensor, LineLayout layout, FftGroup group)

}  // namespace forge::rt
