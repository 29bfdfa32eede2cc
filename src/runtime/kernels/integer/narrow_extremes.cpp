// Quantized models take maxima and minima of whole feature maps, which are not worth widening.
#include "runtime/kernel.h"
#include "runtime/kernels/common/elementwise.h"

namespace forge::rt {

FORGE_KERNEL(Maximum, (i8, i16, u8), broadcast<maximum<T>>)
FORGE_KERNEL(Minimum, (i8, i16, u8), broadcast<minimum<T>>)

}  // namespace forge::rt
