// State that lasts from one run to the next. A variable holds a reference to a tensor, so a read
// costs nothing. That tensor is changed only when no read of it is left: see common/in_place.h.

#include "runtime/executor.h"
#include "runtime/params/variable_params.h"

namespace forge::rt {
namespace {

Tensor& variable(Context& c) {
  return c.executor().variable(c.params<VariableParams>().index);
}

Status read_variable(Context& c) {
  c.resources().share(c.output(0), variable(c));
  return Status::ok;
}

// ReadState(first value) is for a variable that keeps that shape. It costs a copy, and in return
// the steps after it can be planned.
Status read_state(Context& c) {
  if (variable(c).shape != c.output(0).shape) return c.malformed();
  std::memcpy(c.output(0).data, variable(c).data, c.output(0).bytes);
  return Status::ok;
}

// The caller may write the next run's values into that memory.
bool lies_in_an_input(Executor& executor, const Tensor& tensor) {
  const Program& program = executor.program();
  for (const uint32_t id : program[program.model().main.params]) {
    if (executor.value(id).owner == tensor.owner) return true;
  }
  return false;
}

Status assign_variable(Context& c) {
  // The variable keeps its old value if the copy fails.
  Tensor kept;
  FORGE_TRY(c.resources().keep(kept, c.input(0)));
  if (lies_in_an_input(c.executor(), kept)) {
    FORGE_TRY(c.resources().allocate(kept));
    std::memcpy(kept.data, c.input(0).data, kept.bytes);
  }
  c.resources().memory.release(variable(c));
  variable(c) = kept;
  return Status::ok;
}

bool variable_fits(const Program& program, const StepRecord& step) {
  const Items<uint32_t> variables = program[program.model().variables];
  const Items<ValueRecord> values = program[program.model().values];
  uint32_t index = 0;
  if (step.blocks.count != 0 || step.params.count != sizeof(VariableParams)) return false;
  std::memcpy(&index, program.at(step.params.offset), sizeof index);
  const uint32_t operand = program[step.inputs.count != 0 ? step.inputs : step.outputs][0];
  return index < variables.size() && values[variables[index]].dtype == values[operand].dtype;
}

}  // namespace

FORGE_KERNEL(ReadVariable, (any), read_variable, 0, variable_fits)
FORGE_KERNEL(ReadState, (any), read_state, 0, variable_fits)
FORGE_KERNEL(AssignVariable, (any), assign_variable, 0, variable_fits)

}  // namespace forge::rt
