#pragma once

#include "runtime/arena_layout.h"
#include "runtime/executor.h"

namespace forge::rt {

// One pass over the main block, for the shapes that the inputs have now. It decides when each step
// runs, and where in the arena its outputs and scratch memory lie.
class Planner {
 public:
  explicit Planner(Executor& executor);
  Status plan();

 private:
  friend class BandPlanner;

  using Known = Executor::Known;
  using Mode = Executor::Mode;

  Status plan_all_steps();
  Mode choose_mode(const StepRecord& step) const;
  Status plan_step(uint32_t index);
  BufferLifetime* add_lifetime(Dim bytes, uint32_t step);
  void settle(uint32_t value, BufferLifetime* lifetime);
  BufferLifetime* buffer_to_overwrite(const StepRecord& step) const;
  void join_in_place(uint32_t index);
  Status make_arena();

  Executor& executor_;
  const Program& program_;
  Items<StepRecord> steps_;
  BufferLifetimes lifetimes_{};
  BufferLifetime** lifetime_of_ = nullptr;  // for each value
  BufferLifetime** scratch_of_ = nullptr;   // for each step
};

}  // namespace forge::rt
