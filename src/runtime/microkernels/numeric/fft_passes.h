#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

// The loops of an FFT in float64. They transform several lines at once, whose elements are
// interleaved, so that a vector has the same element of each.
namespace forge::rt {

constexpr Dim kMaxFftRadix = 13;

struct FftNumber {
  double re;
  double im;
};

// Each part is [elements, lines].
struct FftPlanes {
  double* re;
  double* im;
};

// A pass of Stockham's algorithm, which needs no reordering at the end. It splits each of `count`
// interleaved transforms into `radix` transforms of length `rest`.
struct FftPass {
  Dim radix;
  Dim count;
  Dim rest;
  Dim lines;
  const FftNumber* roots;  // of unity, for the whole size
};

FORGE_MICROKERNEL(fft_pass, (avx512, avx2), const FftPass& pass, FftPlanes from, FftPlanes to)

// The even and odd samples of a real signal can be the two parts of a complex one of length
// `half`. From that one's spectrum, this makes the real one's. From the conjugate of the real
// one's, it makes the conjugate of the complex one's. It works in place on half + 1 elements, and
// the roots are those for the real length.
FORGE_MICROKERNEL(fft_untangle, (avx512, avx2), const FftNumber* roots, Dim half, Dim lines,
                  FftPlanes planes)

// Multiplies each of the first `count` elements by its factor, in place.
FORGE_MICROKERNEL(fft_multiply, (avx512, avx2), const FftNumber* factors, Dim count, Dim lines,
                  FftPlanes planes)

}  // namespace forge::rt
