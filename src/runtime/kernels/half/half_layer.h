#pragma once

#include "runtime/kernels/conv/conv.h"
#include "runtime/kernels/conv/image_rows.h"
#include "runtime/kernels/half/half_step.h"

namespace forge::rt {

// A float16 convolution's weights and epilogue.
struct HalfLayer {
  CpuFeatures cpu;
  const f16* panels;
  HalfOutput output;
  Activation activation;
};

// With the weights at that input and the bias at the next. Its output has no data and no addend.
HalfLayer half_layer(const Context& c, int weights, Dim channels, const Clamp& clamp,
                     const Activation& activation);
// For a step of one layer: (x, weights, bias, optional residual).
HalfLayer half_layer(Context& c, const Clamp& clamp, const Activation& activation);

// Multiplies rows of a dense matrix. `output` starts at the first of them.
void multiply_halves(const HalfLayer& layer, const f16* matrix, Dim k, Dim rows, Range columns,
                     const HalfOutput& output);

// The scratch memory that one call of convolve_halves() needs, a multiple of 64.
Dim half_patch_bytes(const ConvSize& size);
// Computes some pixels and channels from the whole of `input`. The channels start at a multiple of
// kHalfLanes, as every group must. `output` starts at the first of the pixels.
void convolve_halves(const HalfLayer& layer, const ConvSize& size, const f16* input, Range pixels,
                     Range columns, const HalfOutput& output, char* scratch);

// Runs the step's convolution on all threads. Each needs half_patch_bytes() of scratch memory.
Status convolve_halves_directly(Context& c, const ConvSize& size);

// Checks the operands of a step of one convolution, and gives its output a shape.
Status set_half_conv_shape(Context& c, ConvSize& size);

}  // namespace forge::rt
