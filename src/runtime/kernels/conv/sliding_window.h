#pragma once

#include "runtime/kernels/common/window.h"
#include "runtime/kernels/conv/image_rows.h"
#include "runtime/microkernels/sliding.h"

namespace forge::rt {

// Whether slide_rows() takes a depthwise convolution with this window.
bool slides(const Window& window);

// Computes some rows and channels of one image. `output` starts at the first of those rows.
void slide_rows(CpuFeatures cpu, const Window& window, const ImageRows<float>& input,
                const float* panels, const Output& output, Range rows, Range channels);

}  // namespace forge::rt
