#pragma once

#include "runtime/shape.h"

// Transposes in which one side is as short as an image's channels, and dense. Compilers turn these
// loops into shuffles, or into NEON's interleaving loads and stores.
namespace forge::rt::FORGE_ISA {

template <int kPlanes>
void interleave(const float* __restrict in, Dim in_stride, float* __restrict out, Dim length) {
  for (Dim i = 0; i < length; ++i) {
    for (int plane = 0; plane < kPlanes; ++plane)
      out[i * kPlanes + plane] = in[plane * in_stride + i];
  }
}

template <int kPlanes>
void deinterleave(const float* __restrict in, float* __restrict out, Dim out_stride, Dim length) {
  for (Dim i = 0; i < length; ++i) {
    for (int plane = 0; plane < kPlanes; ++plane)
      out[plane * out_stride + i] = in[i * kPlanes + plane];
  }
}

// As transpose_floats(). False, with nothing done, if neither side is that short.
inline bool transpose_few_planes(const float* in, Dim in_stride, float* out, Dim out_stride,
                                 Dim rows, Dim columns) {
  if (rows == out_stride && (rows == 2 || rows == 3)) {
    (rows == 2 ? interleave<2> : interleave<3>)(in, in_stride, out, columns);
    return true;
  }
  if (columns == in_stride && (columns == 2 || columns == 3)) {
    (columns == 2 ? deinterleave<2> : deinterleave<3>)(in, out, out_stride, rows);
    return true;
  }
  return false;
}

}  // namespace forge::rt::FORGE_ISA
