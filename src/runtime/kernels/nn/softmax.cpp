#include "runtime/kernels/nn/softmax.h"

#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/nn/softmax_rows.h"
#include "runtime/microkernels/vector_math.h"

namespace forge::rt {
namespace {

Status softmax(Context& c) {
  if (c.uses_reference()) return map_softmax_rows<f32>(c, kLibmCost, reference_softmax<f32, false>);
  return map_softmax_rows<f32>(c, 8 * kSimpleCost, microkernel::softmax_rows(c.cpu()));
}

}  // namespace

Status softmax_shape(Context& c) {
  if (c.input(0).rank() == 0) return c.fail("the logits must have at least one axis");
  return same_shape(c);
}

void softmax_floats(CpuFeatures cpu, const float* in, float* out, Dim rows, Dim length) {
  if (is_reference(cpu)) return reference_softmax<float, false>(in, out, rows, length);
  microkernel::softmax_rows(cpu)(in, out, rows, length);
}

FORGE_KERNEL(Softmax, (f32), softmax, kUsesLibm | kInPlace)

}  // namespace forge::rt
