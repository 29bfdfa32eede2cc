// LogSoftmax, and Softmax in float64.
#include "runtime/kernels/elementwise/vectorised.h"
#include "runtime/kernels/nn/softmax.h"  // whose source has the shape rule
#include "runtime/kernels/nn/softmax_rows.h"
#include "runtime/microkernels/numeric/softmaxes.h"

namespace forge::rt {
namespace {

template <typename T, bool Logarithm, auto PickFloats, auto PickDoubles>
Status softmax_with(Context& c) {
  if (c.uses_reference()) return map_softmax_rows<T>(c, kLibmCost, reference_softmax<T, Logarithm>);
  return map_softmax_rows<T>(c, 8 * kSimpleCost, routine_for<T, PickFloats, PickDoubles>(c.cpu()));
}

}  // namespace

FORGE_KERNEL(Softmax, (f64), softmax_with<T, false, nullptr, microkernel::softmax_double_rows>,
             kUsesLibm | kInPlace)
FORGE_KERNEL(LogSoftmax, (f32, f64),
             softmax_with<T, true, microkernel::log_softmax_float_rows,
                          microkernel::log_softmax_double_rows>,
             kUsesLibm | kInPlace)

}  // namespace forge::rt
