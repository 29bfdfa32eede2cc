#pragma once

#include "runtime/kernels/conv/conv.h"
#include "runtime/kernels/conv/indirection.h"
#include "runtime/microkernels/gemm.h"

// PackedConv's parts, for the kernels that build on it.
namespace forge::rt {

Status resolve_packed(Context& c, const ConvParams& params, const Shape& input, ConvSize& size);
// For the step's own attributes and input 0.
Status resolve_packed(Context& c, ConvSize& size);

// Checks the step's operands, and gives the output its shape.
Status set_packed_shape(Context& c, ConvSize& size);

// How the tiles reach any other input.
IndirectionBuffer conv_indirection(const ConvSize& size);

// It needs the scratch memory of conv_indirection().
void convolve_directly(Context& c, const ConvSize& size);

// The reference.
void reference_packed_conv(Context& c, const ConvSize& size);

}  // namespace forge::rt
