#include "runtime/kernels/common/in_place.h"

#include <functional>

#include "runtime/executor.h"

namespace forge::rt {
namespace {

// The end of the steps of the block that holds the step, if that is this one or one inside it.
const StepRecord* end_of_block(const Program& program, const BlockRecord& block,
                               const StepRecord* step) {
  const Items<StepRecord> steps = program[block.steps];
  const std::less<const StepRecord*> precedes;
  if (!precedes(step, steps.begin()) && precedes(step, steps.end())) return steps.end();
  for (const StepRecord& outer : steps) {
    for (const BlockRecord& inner : program[outer.blocks]) {
      if (const StepRecord* end = end_of_block(program, inner, step)) return end;
    }
  }
  return nullptr;
}

}  // namespace

Tensor* variable_assigned_next(Context& c, int output) {
  Executor& executor = c.executor();
  const Program& program = executor.program();
  const StepRecord* step = &executor.current_step();
  const uint32_t value = program[step->outputs][static_cast<uint32_t>(output)];
  const StepRecord* end = end_of_block(program, program.model().main, step);
  if (end == nullptr) return nullptr;
  for (++step; step != end && (executor.kernel_of(*step).traits & kAssigns) != 0; ++step) {
    if (program[step->inputs][0] != value) continue;
    uint32_t variable = 0;
    std::memcpy(&variable, program.at(step->params.offset), sizeof variable);
    return &executor.variable(variable);
  }
  return nullptr;
}

bool may_change_in_place(Context& c, int input, int output) {
  const Buffer* memory = c.input(input).owner;
  if (memory == nullptr) return false;  // as when constants are folded, with no executor
  for (int i = 0; i < c.input_count(); ++i) {
    if (i != input && c.input(i).owner == memory) return false;
  }
  if (c.executor().may_overwrite(input)) return true;
  if (!c.executor().may_overwrite(input, 1)) return false;
  const Tensor* variable = variable_assigned_next(c, output);
  return variable != nullptr && variable->owner == memory;
}

void start_from_input(Context& c) {
  Tensor& out = c.output(0);
  const bool is_pooled = out.owner != nullptr;
  if (is_pooled && may_change_in_place(c, 0, 0)) c.resources().share(out, c.input(0));
  if (out.data != c.input(0).data && out.bytes != 0) {
    std::memcpy(out.data, c.input(0).data, out.bytes);
  }
}

}  // namespace forge::rt
