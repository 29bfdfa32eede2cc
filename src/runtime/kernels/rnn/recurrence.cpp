// A whole recurrent loop as one step: its checks, its shapes and its memory.
#include "runtime/kernels/rnn/recurrence.h"

#include "runtime/kernel.h"
#include "runtime/kernels/common/broadcast.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/matmul/packing.h"
#include "runtime/kernels/rnn/cell_rows.h"
#include "runtime/kernels/rnn/cell_sweeps.h"

namespace forge::rt {
namespace {

constexpr int kFirstState = Cell::kFirstState;

// Zero for what is no matrix, or is not yet computed when so many steps have run.
Dim width_of(const Cell& cell, int32_t source, Dim steps_run) {
  if (source >= kFirstState && source < cell.first_weights()) {
    return cell.c.input(source).shape.back();
  }
  const Dim step = Dim{source} - cell.first_step();
  return step >= 0 && step < steps_run ? cell.steps[step].width : 0;
}

bool fits(const Cell& cell, const CellOperand& operand, Dim steps_run) {
  return operand.first >= 0 && operand.width > 0 &&
         operand.width <= width_of(cell, operand.source, steps_run) - operand.first;
}

bool is_valid_step(const Cell& cell, Dim index) {
  const CellStep& step = cell.steps[index];
  bool valid = step.width > 0;
  if (step.function.operation != Operation::matmul) {
    for (int k = 0; k < operand_count(step.function.operation); ++k) {
      const CellOperand& operand = step.operands[k];
      valid = valid && fits(cell, operand, index) &&
              (operand.width == step.width || operand.width == 1);
    }
    return valid;
  }
  const CellOperand& matrix = step.operands[0];
  const int32_t weights = step.operands[1].source;
  const bool has_every_row = cell.is_state(matrix.source) || matrix.source >= cell.first_step();
  const CellOperand& addend = step.operands[2];
  if (addend.width != 0) {
    valid = addend.width == step.width && fits(cell, addend, 0) && !cell.is_state(addend.source);
  }
  return valid && fits(cell, matrix, index) && has_every_row &&
         matrix.width == width_of(cell, matrix.source, index) && weights >= cell.first_weights() &&
         weights < cell.first_step() &&
         (cell.is_compact(weights) ||
          cell.c.input(weights).shape == packed_shape(matrix.width, step.width));
}

bool is_valid(const Cell& cell) {
  const Context& c = cell.c;
  const RecurrenceParams& params = cell.params;
  bool valid =
      params.states > 0 && params.sequences >= 0 && params.fixed >= 0 &&
      int64_t{params.states} + params.sequences + params.fixed <= c.input_count() - kFirstState &&
      cell.results.size() == c.output_count() && params.states <= c.output_count();
  for (int i = kFirstState; valid && i < cell.first_weights(); ++i) {
    valid = c.input(i).rank() == (cell.is_sequence(i) ? 3 : 2);
  }
  for (Dim i = 0; valid && i < cell.steps.size(); ++i) valid = is_valid_step(cell, i);
  for (int i = 0; valid && i < c.output_count(); ++i) {
    const auto& [kind, value] = cell.results[i];
    valid = fits(cell, value, cell.steps.size()) && kind >= CellResult::Kind::state &&
            kind <= CellResult::Kind::last_timestep &&
            (i < params.states) == (kind == CellResult::Kind::state) &&
            (i >= params.states || value.width == width_of(cell, kFirstState + i, 0));
  }
  return valid;
}

Status find_batch(Cell& cell) {
  Shape common{1};
  for (int i = kFirstState; i < cell.first_weights(); ++i) {
    const Shape& shape = cell.c.input(i).shape;
    if (!broadcast_into(common, {shape[shape.rank - 2]})) {
      return cell.c.fail("a batch of {} is incompatible with {}", {common[0], shape});
    }
    if (cell.is_sequence(i) && !may_equal(shape[0], cell.timesteps)) {
      return cell.c.fail("a loop of {} timesteps cannot read {}", {cell.timesteps, shape});
    }
  }
  cell.batch = common[0];
  return Status::ok;
}

Shape result_shape(const Cell& cell, int i) {
  const auto& [kind, value] = cell.results[i];
  const Dim timesteps = cell.timesteps;
  if (kind == CellResult::Kind::every_timestep) return {timesteps, cell.batch, value.width};
  if (kind == CellResult::Kind::last_timestep) {
    return {is_known(timesteps) ? Dim{timesteps > 0} : kFreeDim, cell.batch, value.width};
  }
  // A first state that broadcasts keeps its own shape if the loop never runs.
  const Dim first = cell.c.input(kFirstState + i).shape[0];
  if (timesteps == 0 || first == cell.batch) return {first, value.width};
  return {is_known(timesteps) ? cell.batch : kFreeDim, value.width};
}

// Whole cache lines.
Dim aligned(Dim floats) {
  return dim_product(dim_sum(floats, kPanel - 1) / kPanel, kPanel);
}

// The scratch memory starts with the table of sources.
Dim table_floats(const Cell& cell) {
  return aligned((cell.first_step() + cell.steps.size()) * Dim{sizeof(CellSource) / sizeof(float)});
}

Dim step_floats(const Cell& cell, const CellStep& step) {
  return aligned(dim_product(dim_sum(cell.batch, 1), step.width));
}

void locate_sources(Cell& cell) {
  Context& c = cell.c;
  cell.sources = c.scratch<CellSource>();
  float* unused = c.scratch<float>() + table_floats(cell);
  for (int i = kFirstState; i < cell.first_weights(); ++i) {
    const Tensor& input = c.input(i);
    const Dim rows = input.shape[input.rank() - 2];
    const Dim width = input.shape.back();
    cell.sources[i] = {static_cast<float*>(input.data), rows == 1 ? 0 : width,
                       cell.is_sequence(i) ? rows * width : 0, nullptr};
    if (!cell.is_state(i)) continue;
    Tensor& state = c.output(i - kFirstState);
    for (Dim row = 0; row < cell.batch; ++row) {
      copy_row(input, rows == 1 ? 0 : row, state, row, width * sizeof(float));
    }
    cell.sources[i] = {state.as<float>(), width, 0, unused};
    unused += aligned(width);
  }
  CellSource* source = cell.sources + cell.first_step();
  for (const CellStep& step : cell.steps) {
    *source++ = {unused, step.width, 0, unused + cell.batch * step.width};
    unused += step_floats(cell, step);
  }
}

Status recurrence(Context& c) {
  Cell cell(c);
  return run_recurrence(cell);
}

}  // namespace

Status run_recurrence(Cell& cell) {
  Context& c = cell.c;
  if (cell.timesteps == 0) {
    for (int i = 0; i < cell.params.states; ++i) copy_all(c.input(kFirstState + i), c.output(i));
    return Status::ok;
  }
  FORGE_TRY(find_batch(cell));
  locate_sources(cell);
  if (!c.uses_reference() && cell.compact == nullptr && can_sweep(cell)) {
    run_by_sweeps(cell);
  } else {
    run_by_rows(cell);
  }
  return Status::ok;
}

Status recurrence_shape(Context& c) {
  FORGE_TRY(require_single(c, c.input(0), "the number of timesteps"));
  Cell cell(c);
  if (!is_valid(cell)) return c.malformed();
  FORGE_TRY(find_batch(cell));
  for (int i = 0; i < c.output_count(); ++i) c.output(i).shape = result_shape(cell, i);
  if (!is_known(cell.batch)) return Status::ok;
  Dim floats = table_floats(cell);
  for (int i = 0; i < cell.params.states; ++i) {
    floats = dim_sum(floats, aligned(cell.results[i].value.width));
  }
  for (const CellStep& step : cell.steps) floats = dim_sum(floats, step_floats(cell, step));
  c.reserve_scratch(dim_product(floats, sizeof(float)));
  return Status::ok;
}

FORGE_KERNEL(Recurrence, (f32), recurrence, kUsesLibm)

}  // namespace forge::rt
