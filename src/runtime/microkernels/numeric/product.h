#pragma once

#include <cstdint>

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

// A GEMM on matrices as they lie, with any strides, for all that has no packed float32 weights.
// It needs no memory but the stack's.
namespace forge::rt {

template <typename T>
struct Strided {
  const T* data;
  Dim row_step;
  Dim column_step;
};

// What becomes of a product.
enum class Into { replace, add, subtract };

// [rows, depth] times [depth, columns]. The output's elements are none of the operands'.
template <typename T>
struct Product {
  Dim rows;
  Dim depth;
  Dim columns;
  Strided<T> a;
  Strided<T> b;
  T* out;
  Dim out_stride;
  Into into;
};

// No size may be zero. Integers wrap.
FORGE_MICROKERNEL(product_of_floats, (avx512, avx2), const Product<float>& product)
FORGE_MICROKERNEL(product_of_doubles, (avx512, avx2), const Product<double>& product)
FORGE_MICROKERNEL(product_of_words, (avx512, avx2), const Product<uint32_t>& product)
FORGE_MICROKERNEL(product_of_long_words, (avx512, avx2), const Product<uint64_t>& product)

// For each of `count` pixels, adds the products of a's and b's channels to the output's. A step
// leads from one pixel to the next, and is 0 for a filter.
template <typename T>
struct ChannelProducts {
  Dim count;
  Dim channels;
  const T* a;
  Dim a_step;
  const T* b;
  Dim b_step;
  T* out;
  Dim out_step;
};

FORGE_MICROKERNEL(add_float_channels, (avx512, avx2), const ChannelProducts<float>& products)
FORGE_MICROKERNEL(add_double_channels, (avx512, avx2), const ChannelProducts<double>& products)
FORGE_MICROKERNEL(add_word_channels, (avx512, avx2), const ChannelProducts<uint32_t>& products)

// Sets each (x, y) to (cosine x - sine y, sine x + cosine y).
FORGE_MICROKERNEL(rotate_floats, (avx512, avx2), float* x, float* y, Dim count, float cosine,
                  float sine)
FORGE_MICROKERNEL(rotate_doubles, (avx512, avx2), double* x, double* y, Dim count, double cosine,
                  double sine)

}  // namespace forge::rt
