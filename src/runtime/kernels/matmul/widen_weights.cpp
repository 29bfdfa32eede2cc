// Gives one layer its compact weights as float32, in each run.
#include "runtime/kernel.h"
#include "runtime/kernels/matmul/compact_matrix.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::rt {
namespace {

Status widen_weights(Context& c) {
  const auto size = c.params<PackedSize>();
  CompactMatrix weights{};
  FORGE_TRY(read_compact_panels(c, c.input(0), size.k, size.n, weights));
  const Dim panel_floats = weights.k_size * kPanel;
  // A weight takes about as long as so many MACs of a GEMM.
  constexpr Dim kCost = 2;
  c.parallel_for(c.output(0).shape[0], panel_floats * kCost, [&](Dim begin, Dim end, int) {
    widen_panels(c.cpu(), weights, {begin, end}, c.output(0).as<float>() + begin * panel_floats);
  });
  return Status::ok;
}

}  // namespace

Status widen_weights_shape(Context& c) {
  const auto size = c.params<PackedSize>();
  if (size.k <= 0 || size.n <= 0) return c.malformed();
  c.output(0).shape = packed_shape(size.k, size.n);
  return Status::ok;
}

FORGE_KERNEL(WidenWeights, (f32), widen_weights)

}  // namespace forge::rt
