#pragma once

#include "runtime/kernels/half/half_layer.h"

namespace forge::rt {

// Whether convolve_half_rows() takes it: there is one output for each input channel, of which there
// are kHalfLanes or more, and the window has one axis or two.
bool is_half_depthwise(const ConvSize& size);

// The scratch memory that one call needs, a multiple of 64.
Dim half_depthwise_bytes(const Window& window);

// Computes some rows of one image. `output` starts at the first of them, and has no addend.
void convolve_half_rows(const HalfLayer& layer, const Window& window, const ImageRows<f16>& input,
                        Range rows, const HalfOutput& output, char* scratch);

}  // namespace forge::rt
