#pragma once

#include "runtime/kernels/conv/conv.h"

namespace forge::rt {

// Gives a ConvTranspose's output shape, and the sizes of the forward convolution on that.
Status resolve_transpose(Context& c, Shape& shape, ConvSize& size);

}  // namespace forge::rt
