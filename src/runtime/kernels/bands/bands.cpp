// The Bands step comes last, so when its shape rule is called, the planner knows every shape and
// has yet to lay out the arena. If some images are large, the rule revises the plan, and the step
// takes over the run. Otherwise the step never runs, and the plan is as it would be without it.
#include "runtime/kernels/bands/bands.h"

#include <new>

#include "runtime/kernels/bands/band_runner.h"
#include "runtime/kernels/bands/band_sizes.h"
#include "runtime/kernels/bands/regions.h"
#include "runtime/kernels/bands/row_map.h"
#include "runtime/pieces.h"
#include "runtime/planner.h"
#include "runtime/platform/cold.h"

FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

// The step's table is a constant, which has no owner otherwise. As that, the plan lasts until the
// next one, and is freed with the model.
Buffer*& plan_storage(Executor& executor, const StepRecord& bands) {
  return executor.value(executor.program()[bands.inputs][0]).owner;
}

// Hands out the parts of one buffer. With no memory, it only adds up their sizes.
class Carver {
 public:
  explicit Carver(void* memory) : memory_(static_cast<char*>(memory)) {}

  template <typename Element>
  void take(Element*& part, size_t count) {
    if (memory_ != nullptr) part = reinterpret_cast<Element*>(memory_ + bytes_);
    bytes_ = whole_cache_lines(dim_sum(bytes_, dim_product(static_cast<Dim>(count), sizeof *part)));
  }
  Dim bytes() const { return bytes_; }

 private:
  char* memory_;
  Dim bytes_ = 0;
};

}  // namespace

class BandPlanner {
 public:
  BandPlanner(Context& c, Planner& planner) : c_(c), planner_(planner), executor_(c.executor()) {
    plan_.executor = &executor_;
    plan_.records = planner.steps_.begin();
    plan_.step_count = planner.steps_.size() - 1;
    plan_.threads = c.threads();
    plan_.forced_rows = c.params<BandParams>().forced_rows;
  }

  Status revise();

 private:
  using Mode = Executor::Mode;

  RowRule rule_of(uint32_t step) const;
  Dim find_batch() const;
  Dim carve(void* memory);
  void describe_steps();
  Status plan_again();
  void defer(uint32_t step);
  void plan_region(uint32_t last);

  Context& c_;
  Planner& planner_;
  Executor& executor_;
  BandPlan plan_{};
};

RowRule BandPlanner::rule_of(uint32_t step) const {
  RowRule rule;
  std::memcpy(&rule, c_.input(0).as<char>() + step * sizeof rule, sizeof rule);
  return rule;
}

// That of the first layer with a large input or output, or 0.
Dim BandPlanner::find_batch() const {
  for (uint32_t step = 0; step < plan_.step_count; ++step) {
    if (!shows_rows(rule_of(step)) || !executor_.is_in_arena(step)) continue;
    if (plan_.inputs(step).size() == 0 || plan_.outputs(step).size() == 0) continue;
    const Tensor& output = plan_.output(step);
    if (output.rank() != 4 || output.bytes == 0) continue;
    const auto bytes = static_cast<Dim>(maximum(plan_.input(step, 0).bytes, output.bytes));
    if (plan_.forced_rows > 0 || is_large_tensor(bytes, output.shape[0])) return output.shape[0];
  }
  return 0;
}

// Gives the bytes that the plan and its arrays take.
Dim BandPlanner::carve(void* memory) {
  size_t operands = 0;
  for (const StepRecord& step : planner_.steps_) {
    operands = maximum(operands, step.inputs.count + size_t{2} * step.outputs.count);
  }
  const uint32_t values = executor_.program().model().values.count;
  Carver carver(memory);
  BandPlan* itself = nullptr;
  carver.take(itself, 1);
  carver.take(plan_.steps, plan_.step_count);
  carver.take(plan_.values, values);
  carver.take(plan_.lifetimes.list, values);
  carver.take(plan_.lifetimes.changes, plan_.step_count);
  carver.take(plan_.operands, operands);
  carver.take(plan_.operand_ids, operands);
  carver.take(plan_.params, kMaxBandedParamsBytes);
  for (uint32_t i = 0; memory != nullptr && i < operands; ++i) plan_.operand_ids[i] = i;
  return carver.bytes();
}

void BandPlanner::describe_steps() {
  for (uint32_t index = 0; index < plan_.step_count; ++index) {
    BandStep& step = plan_.steps[index];
    step.rule = rule_of(index);
    step.runs = executor_.plans_[index].mode != Mode::done;
    step.is_in_arena = executor_.is_in_arena(index);
  }
  for (const BufferLifetime& lifetime : planner_.lifetimes_) {
    const uint32_t end = minimum(lifetime.last_step + 1, plan_.step_count);
    for (uint32_t index = lifetime.first_step; index < end; ++index) {
      BandStep& step = plan_.steps[index];
      step.live_bytes = dim_sum(step.live_bytes, lifetime.bytes);
      if (index == lifetime.first_step) continue;
      step.inherited_bytes = dim_sum(step.inherited_bytes, lifetime.bytes);
    }
  }
}

// A step of a region keeps its inputs in use, even those that it releases.
void BandPlanner::defer(uint32_t step) {
  executor_.plans_[step].scratch_bytes = 0;
  for (const uint32_t id : plan_.inputs(step)) {
    if (BufferLifetime* lifetime = planner_.lifetime_of_[id]) ++lifetime->users;
  }
  for (const uint32_t id : executor_.program()[plan_.records[step].releases]) {
    BufferLifetime* lifetime = planner_.lifetime_of_[id];
    if (lifetime != nullptr && --lifetime->users == 0) lifetime->last_step = step;
  }
}

// To the arena, a region is one step.
void BandPlanner::plan_region(uint32_t last) {
  const BandStep& region = plan_.steps[last];
  for (uint32_t step = region.first_step; step <= last; ++step) {
    if (!plan_.steps[step].is_banded) continue;
    for (const uint32_t id : plan_.inputs(step)) {
      BufferLifetime* lifetime = planner_.lifetime_of_[id];
      if (lifetime == nullptr || plan_.is_made_since(id, region.first_step)) continue;
      if (--lifetime->users == 0) lifetime->last_step = last;
    }
    for (const uint32_t id : plan_.outputs(step)) {
      if (plan_.values[id].is_inner) continue;
      planner_.settle(id, planner_.add_lifetime(static_cast<Dim>(executor_.value(id).bytes), last));
    }
  }
  executor_.plans_[last].scratch_bytes = region.scratch_bytes;
  planner_.scratch_of_[last] = planner_.add_lifetime(region.scratch_bytes, last);
  planner_.scratch_of_[last]->last_step = last;
}

Status BandPlanner::plan_again() {
  for (BufferLifetime& lifetime : planner_.lifetimes_) lifetime = {};
  planner_.lifetimes_.count = 0;
  for (uint32_t id = 0; id < executor_.program().model().values.count; ++id) {
    planner_.lifetime_of_[id] = nullptr;
  }
  for (uint32_t step = 0; step < plan_.step_count; ++step) {
    planner_.scratch_of_[step] = nullptr;
    if (plan_.steps[step].is_banded) {
      defer(step);
    } else {
      FORGE_TRY(planner_.plan_step(step));
    }
    if (plan_.steps[step].ends_region) plan_region(step);
    executor_.plans_[step].mode = Mode::done;  // as far as the executor can tell
  }
  return Status::ok;
}

Status BandPlanner::revise() {
  Resources& resources = c_.resources();
  Buffer*& storage = plan_storage(executor_, plan_.records[plan_.step_count]);
  resources.memory.release(storage);
  storage = nullptr;
  Mode& own_mode = executor_.plans_[plan_.step_count].mode;
  own_mode = Mode::done;
  // The reference loops judge all others, so they see whole images.
  plan_.batch = c_.uses_reference() ? 0 : find_batch();
  if (plan_.batch == 0) return Status::ok;

  const size_t spare = resources.memory.limit() - resources.memory.held();
  plan_.max_scratch_bytes = static_cast<Dim>(minimum<size_t>(spare / 2, kMaxRegionBytes));
  FORGE_TRY(resources.allocate_zeros(carve(nullptr), storage));
  carve(storage->data());
  describe_steps();
  if (!choose_regions(c_, plan_)) {
    resources.memory.release(storage);
    storage = nullptr;
    return Status::ok;
  }
  new (storage->data()) BandPlan(plan_);
  own_mode = Mode::in_arena;
  return plan_again();
}

namespace {

Status run_bands(Context& c) {
  const BandPlan* plan = find_band_plan(c.executor());
  if (plan == nullptr) return c.malformed();
  // A malformed Program could have an inner block replace the plan meanwhile.
  Buffer* storage = c.input(0).owner;
  ++storage->references;
  const Status status = BandRunner(c, *plan).run();
  c.resources().memory.release(storage);
  return status;
}

bool bands_fit(const Program& program, const StepRecord& step) {
  return step.inputs.count == 1 && step.blocks.count == 0 &&
         program[program.model().values][program[step.inputs][0]].is_constant != 0;
}

// The block that is being planned or run is the executor's main one.
Items<StepRecord> planned_steps(const Executor& executor) {
  return executor.program()[executor.program().model().main.steps];
}

// Whether a Bands step comes last, and nowhere else.
bool ends_in_bands(const Executor& executor) {
  const Items<StepRecord> steps = planned_steps(executor);
  for (const StepRecord& step : steps) {
    if (executor.kernel_of(step).run == run_bands) return &step + 1 == steps.end();
  }
  return false;
}

}  // namespace

const BandPlan* find_band_plan(Executor& executor) {
  if (!ends_in_bands(executor)) return nullptr;
  const Items<StepRecord> steps = planned_steps(executor);
  Buffer* storage = plan_storage(executor, *(steps.end() - 1));
  const auto* plan = storage != nullptr ? static_cast<const BandPlan*>(storage->data()) : nullptr;
  return plan != nullptr && plan->records == steps.begin() ? plan : nullptr;
}

Status bands_shape(Context& c) {
  auto* planner = c.scratch<Planner>();
  if (planner == nullptr || !ends_in_bands(c.executor()) ||
      c.input(0).bytes != uint64_t{planned_steps(c.executor()).size() - 1} * sizeof(RowRule)) {
    return c.malformed();
  }
  return BandPlanner(c, *planner).revise();
}

FORGE_KERNEL(Bands, (any), run_bands, 0, bands_fit)

}  // namespace forge::rt

FORGE_END_COLD
