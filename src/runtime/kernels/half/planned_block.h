#pragma once

#include "runtime/executor.h"

namespace forge::rt {

// Runs an inner block as the main block is run: from a plan, and in an arena. Most inner blocks
// draw on the pool instead, which suits a few small steps but not a whole network.
//
// A block is planned when it first runs, so one that is never taken costs no memory. Its one
// parameter is an empty tensor that owns the plan and the arena. The executor counts that among the
// values that planning gave, and so lets go of it when the session plans again.
class PlannedBlock {
 public:
  // Makes the block's results the step's outputs. After a failure, it holds nothing of that run.
  static Status run(Context& c, const BlockRecord& block);

  // For a kernel's `fits` function.
  static bool fits(const Program& program, const BlockRecord& block, Slice<uint32_t> outputs);

  PlannedBlock(const PlannedBlock&) = delete;
  PlannedBlock& operator=(const PlannedBlock&) = delete;

 private:
  // While one lives, the executor sees a model whose main block is this one.
  PlannedBlock(Executor& executor, const BlockRecord& block);
  ~PlannedBlock();

  Status run_planned(Context& c);
  Status plan(Context& c);

  Executor& executor_;
  ModelRecord model_;
  uint32_t owner_;
  Program outer_program_;
  Executor::StepPlan* outer_plans_;
  Buffer* outer_arena_;
};

}  // namespace forge::rt
