#include "runtime/kernels/half/planned_block.h"

#include "runtime/planner.h"
#include "runtime/platform/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

// The owner's memory holds a tensor that owns the arena, and then the steps' plans.
Tensor& arena_holder(const Tensor& owner) {
  return *static_cast<Tensor*>(owner.owner->data());
}

Status keep_results(Context& c, const BlockRecord& block) {
  int i = 0;
  for (const uint32_t id : c.executor().program()[block.results]) {
    FORGE_TRY(c.resources().keep(c.output(i++), c.executor().value(id)));
  }
  return Status::ok;
}

Status run_from_pool(Context& c, const BlockRecord& block) {
  FORGE_TRY(c.executor().run_block(block));
  return keep_results(c, block);
}

}  // namespace

PlannedBlock::PlannedBlock(Executor& executor, const BlockRecord& block)
    : executor_(executor),
      model_(executor.program_.model()),
      owner_(executor.program_[block.params][0]),
      outer_program_(executor.program_),
      outer_plans_(executor.plans_),
      outer_arena_(executor.resources_.arena) {
  model_.main = block;
  executor.program_ = Program(outer_program_.at(0), &model_);
}

PlannedBlock::~PlannedBlock() {
  executor_.program_ = outer_program_;
  executor_.plans_ = outer_plans_;
  executor_.resources_.arena = outer_arena_;
}

Status PlannedBlock::run(Context& c, const BlockRecord& block) {
  Executor& executor = c.executor();
  executor.value(executor.program()[block.params][0]).shape = {0};
  // A session that does not plan would not tell when the shapes change.
  const Status status = executor.unplanned != nullptr
                            ? run_from_pool(c, block)
                            : PlannedBlock(executor, block).run_planned(c);
  if (status != Status::ok) {
    for (const StepRecord& step : executor.program()[block.steps]) executor.release(step.outputs);
    return status;
  }
  executor.release(block.releases);
  // A result may also be a view of the outer arena.
  for (int i = 0; i < c.output_count(); ++i)
    FORGE_TRY(c.resources().keep(c.output(i), c.output(i)));
  return Status::ok;
}

Status PlannedBlock::run_planned(Context& c) {
  if (executor_.known_[owner_] != Executor::Known::at_plan) FORGE_TRY(plan(c));
  Tensor& holder = arena_holder(executor_.value(owner_));
  executor_.plans_ = reinterpret_cast<Executor::StepPlan*>(&holder + 1);
  c.resources().arena = holder.owner;
  FORGE_TRY(executor_.run_main());
  return keep_results(c, model_.main);
}

Status PlannedBlock::plan(Context& c) {
  // A variable or a further block could keep a pointer into the arena that is out of sight.
  for (const StepRecord& step : executor_.program_[model_.main.steps]) {
    const Kernel& kernel = executor_.kernel_of(step);
    if (kernel.shape == nullptr && (kernel.traits & kEffect) != 0) return c.malformed();
  }

  Resources& resources = c.resources();
  Tensor& owner = executor_.value(owner_);
  resources.memory.release(owner);
  const Dim plan_bytes = dim_product(model_.main.steps.count, sizeof(Executor::StepPlan));
  FORGE_TRY(resources.allocate_zeros(dim_sum(sizeof(Tensor), plan_bytes), owner.owner));
  owner.owner->items = 1;
  Tensor& holder = arena_holder(owner);
  owner.data = &holder;

  executor_.plans_ = reinterpret_cast<Executor::StepPlan*>(&holder + 1);
  resources.arena = nullptr;
  const Status status = Planner(executor_).plan();
  holder.owner = resources.arena;
  if (status == Status::ok) executor_.known_[owner_] = Executor::Known::at_plan;
  return status;
}

// A list too could keep a pointer into an arena.
bool PlannedBlock::fits(const Program& program, const BlockRecord& block, Slice<uint32_t> outputs) {
  const Items<ValueRecord> values = program[program.model().values];
  bool fits = block.params.count == 1 && values[program[block.params][0]].dtype == DType::u8 &&
              block.results.count == outputs.count;
  for (uint32_t i = 0; fits && i < outputs.count; ++i) {
    const DType dtype = values[program[outputs][i]].dtype;
    fits = dtype != DType::list && dtype == values[program[block.results][i]].dtype;
  }
  for (const StepRecord& step : program[block.steps]) {
    for (const uint32_t id : program[step.outputs]) fits = fits && values[id].dtype != DType::list;
  }
  return fits;
}

}  // namespace forge::rt

FORGE_END_COLD
