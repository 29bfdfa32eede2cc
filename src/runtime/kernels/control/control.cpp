// Branches and loops: kernels that run blocks.

#include "runtime/executor.h"
#include "runtime/kernels/common/operand_checks.h"

namespace forge::rt {
namespace {

// Makes a finished block's results the step's outputs.
Status collect_results(Context& c, const BlockRecord& block) {
  Executor& executor = c.executor();
  int i = 0;
  for (const uint32_t id : executor.program()[block.results]) {
    FORGE_TRY(c.resources().keep(c.output(i++), executor.value(id)));
  }
  executor.release(block.releases);
  return Status::ok;
}

Status run_case(Context& c) {
  Executor& executor = c.executor();
  const Items<BlockRecord> blocks = executor.program()[executor.current_step().blocks];
  FORGE_TRY(require_single(c, c.input(0), "a condition"));
  const auto wanted = static_cast<uint32_t>(c.input(0).as<int32_t>()[0]);
  const BlockRecord& block = blocks[wanted < blocks.size() ? wanted : blocks.size() - 1];
  FORGE_TRY(executor.run_block(block));
  return collect_results(c, block);
}

// The loop's state lives in the step's outputs between iterations.
void pass_state(Context& c, const BlockRecord& block) {
  int i = 0;
  for (const uint32_t id : c.executor().program()[block.params]) {
    c.resources().share(c.executor().value(id), c.output(i++));
  }
}

Status test_condition(Context& c, const BlockRecord& condition, bool& holds) {
  Executor& executor = c.executor();
  pass_state(c, condition);
  FORGE_TRY(executor.run_block(condition));
  const Tensor& result = executor.value(executor.program()[condition.results][0]);
  FORGE_TRY(require_single(c, result, "a condition"));
  holds = result.as<uint8_t>()[0] != 0;
  executor.release(condition.releases);
  return Status::ok;
}

Status run_while(Context& c) {
  Executor& executor = c.executor();
  const Items<BlockRecord> blocks = executor.program()[executor.current_step().blocks];
  const BlockRecord& body = blocks[1];
  for (int i = 0; i < c.input_count(); ++i) FORGE_TRY(c.resources().keep(c.output(i), c.input(i)));
  for (;;) {
    bool holds = false;
    FORGE_TRY(test_condition(c, blocks[0], holds));
    if (!holds) return Status::ok;
    pass_state(c, body);
    // The body now holds the only references, so it can update lists in place.
    for (int i = 0; i < c.output_count(); ++i) c.resources().memory.release(c.output(i));
    FORGE_TRY(executor.run_block(body));
    FORGE_TRY(collect_results(c, body));
  }
}

bool have_same_types(const Program& program, Slice<uint32_t> a, Slice<uint32_t> b) {
  const Items<ValueRecord> values = program[program.model().values];
  bool same = a.count == b.count;
  for (uint32_t i = 0; same && i < a.count; ++i) {
    same = values[program[a][i]].dtype == values[program[b][i]].dtype;
  }
  return same;
}

bool case_fits(const Program& program, const StepRecord& step) {
  for (const BlockRecord& block : program[step.blocks]) {
    if (block.params.count != 0 || !have_same_types(program, block.results, step.outputs)) {
      return false;
    }
  }
  return step.blocks.count != 0;
}

bool while_fits(const Program& program, const StepRecord& step) {
  if (step.blocks.count != 2) return false;
  const BlockRecord& condition = program[step.blocks][0];
  const BlockRecord& body = program[step.blocks][1];
  for (const Slice<uint32_t> state : {step.inputs, condition.params, body.params, body.results}) {
    if (!have_same_types(program, state, step.outputs)) return false;
  }
  return condition.results.count == 1 &&
         program[program.model().values][program[condition.results][0]].dtype == DType::boolean;
}

}  // namespace

FORGE_KERNEL(Case, (any), run_case, 0, case_fits)
FORGE_KERNEL(While, (any), run_while, 0, while_fits)

}  // namespace forge::rt
