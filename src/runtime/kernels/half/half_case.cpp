// The Case that holds a part of a model twice: in float16, and in float32. The second block runs on
// a processor without float16 arithmetic, and whenever the first fails, as it does on an overflow.
// A fault of the model's own then shows again, with its usual message.
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/half/half_step.h"
#include "runtime/kernels/half/planned_block.h"

namespace forge::rt {
namespace {

Status half_branch(Context& c) {
  c.output(0).as<i32>()[0] = computes_halves(c.cpu()) ? 0 : 1;
  return Status::ok;
}

Status half_case(Context& c) {
  Executor& executor = c.executor();
  const Items<BlockRecord> blocks = executor.program()[executor.current_step().blocks];
  FORGE_TRY(require_single(c, c.input(0), "a condition"));
  if (c.input(0).as<i32>()[0] == 0) {
    const Message earlier = c.resources().error;
    const Status status = PlannedBlock::run(c, blocks[0]);
    if (status != Status::run_failed) return status;
    c.resources().error = earlier;
  }
  return PlannedBlock::run(c, blocks[1]);
}

bool half_case_fits(const Program& program, const StepRecord& step) {
  for (const BlockRecord& block : program[step.blocks]) {
    if (!PlannedBlock::fits(program, block, step.outputs)) return false;
  }
  return step.blocks.count == 2;
}

}  // namespace

FORGE_KERNEL(HalfBranch, (i32), half_branch, kUsesLibm)
FORGE_KERNEL(Case, (f16), half_case, 0, half_case_fits)

}  // namespace forge::rt
