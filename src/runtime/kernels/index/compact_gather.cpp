// Looks up embeddings in compact weights. Those are either a table of their own, or the panels of
// the output layer that is tied to it.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/matmul/compact_matrix.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::rt {
namespace {

Status compact_gather(Context& c) {
  const auto size = c.params<PackedSize>();
  CompactMatrix table{};
  FORGE_TRY(read_compact(c, c.input(0), size.k, size.n, table));
  const Tensor& indices = c.input(1);
  const Dim count = indices.count();
  for (Dim i = 0; i < count; ++i) FORGE_TRY(check_index(c, indices.index(i), size.n));
  c.parallel_for(count, table.panel_bytes, [&](Dim begin, Dim end, int) {
    for (Dim i = begin; i < end; ++i) {
      widen_column(table, indices.index(i), c.output(0).as<float>() + i * size.k);
    }
  });
  return Status::ok;
}

}  // namespace

Status compact_gather_shape(Context& c) {
  const auto size = c.params<PackedSize>();
  if (size.k <= 0) return c.malformed();
  c.output(0).shape = c.input(1).shape;
  c.output(0).shape.push(size.k);
  return Status::ok;
}

FORGE_KERNEL(CompactGather, (f32), compact_gather)

}  // namespace forge::rt
