// A Recurrence of which some weights are compact.
#include "runtime/kernel.h"
#include "runtime/kernels/matmul/compact_gemm.h"
#include "runtime/kernels/rnn/recurrence.h"

namespace forge::rt {
namespace {

struct CellMatrices : CompactProducts {
  CompactMatrix* of_step = nullptr;
  float* scratch = nullptr;
  Dim floats_per_worker = 0;
};

void multiply_compact(const Cell& cell, const CellStep& step, const Gemm& gemm, Range rows,
                      Range columns, int worker) {
  const auto& matrices = static_cast<const CellMatrices&>(*cell.compact);
  const CompactMatrix& weights = matrices.of_step[&step - cell.steps.begin()];
  float* scratch = matrices.scratch + worker * matrices.floats_per_worker;
  if (cell.c.uses_reference()) {
    return reference_compact_gemm(gemm, weights, rows, columns.end, scratch);
  }
  compact_gemm(cell.c.cpu(), gemm, weights, rows, columns, 0, scratch);
}

bool has_many_rows(const Cell& cell) {
  for (int i = Cell::kFirstState; i < cell.first_weights(); ++i) {
    const Shape& shape = cell.c.input(i).shape;
    if (shape[shape.rank - 2] > kMaxGemvRows) return true;
  }
  return false;
}

Status compact_recurrence(Context& c) {
  Cell cell(c);
  CellMatrices matrices{{multiply_compact}};
  FORGE_TRY(c.temporary(cell.steps.size(), matrices.of_step));
  const bool needs_scratch = c.uses_reference() || has_many_rows(cell);
  for (Dim i = 0; i < cell.steps.size(); ++i) {
    const CellStep& step = cell.steps[i];
    const int32_t weights = step.operands[1].source;
    if (step.function.operation != Operation::matmul || !cell.is_compact(weights)) continue;
    const Dim k_size = step.operands[0].width;
    FORGE_TRY(read_compact_panels(c, c.input(weights), k_size, step.width, matrices.of_step[i]));
    const Dim floats = needs_scratch ? compact_gemm_floats(k_size) : 0;
    if (floats > matrices.floats_per_worker) matrices.floats_per_worker = floats;
  }
  FORGE_TRY(c.temporary(dim_product(matrices.floats_per_worker, c.threads()), matrices.scratch));
  cell.compact = &matrices;
  return run_recurrence(cell);
}

}  // namespace

Status compact_recurrence_shape(Context& c) {
  FORGE_TRY(recurrence_shape(c));
  const Cell cell(c);
  for (int i = Cell::kFirstState; i < c.input_count(); ++i) {
    const bool is_compact = i >= cell.first_weights() && cell.is_compact(i);
    if (c.input(i).dtype != DType::f32 && !is_compact) return c.malformed();
  }
  return Status::ok;
}

FORGE_KERNEL(CompactRecurrence, (f32), compact_recurrence, kUsesLibm)

}  // namespace forge::rt
