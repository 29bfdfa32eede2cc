#include "runtime/planner.h"

#include "runtime/platform/cold.h"
FORGE_BEGIN_COLD

namespace forge::rt {
namespace {

// The reference loops judge all others, so they get memory of their own.
bool may_share_memory(const Resources& resources) {
  return !is_reference(resources.cpu);
}

// Whether a concatenation's parts follow one another in memory, rather than row by row.
bool joins_end_to_end(const Shape& part, const Shape& whole) {
  int axis = 0;
  while (axis < whole.rank && whole[axis] == 1) ++axis;
  return axis < whole.rank && part[axis] != whole[axis];
}

}  // namespace

Planner::Planner(Executor& executor)
    : executor_(executor),
      program_(executor.program_),
      steps_(program_[program_.model().main.steps]) {}

Status Planner::plan() {
  Resources& resources = executor_.resources_;
  const size_t values = program_.model().values.count;
  // At most one buffer for each value and one for each step's scratch memory.
  const size_t max_lifetimes = values + steps_.size();
  lifetimes_.steps = steps_.size() + 1;  // the results last one step longer
  const Dim bytes = dim_product(static_cast<Dim>(max_lifetimes) + 1,
                                sizeof(BufferLifetime) + sizeof(void*) + sizeof(Dim));
  Buffer* storage = nullptr;
  FORGE_TRY(resources.allocate_zeros(bytes, storage));
  lifetimes_.list = static_cast<BufferLifetime*>(storage->data());
  lifetime_of_ = reinterpret_cast<BufferLifetime**>(lifetimes_.list + max_lifetimes);
  scratch_of_ = lifetime_of_ + values;
  lifetimes_.changes = reinterpret_cast<Dim*>(scratch_of_ + steps_.size());

  const Status status = plan_all_steps();
  resources.memory.release(storage);
  return status;
}

Status Planner::plan_all_steps() {
  for (uint32_t index = 0; index < steps_.size(); ++index) FORGE_TRY(plan_step(index));
  if (lifetimes_.count <= kMaxUnorderedLifetimes) {
    for (uint32_t index = 0; index < steps_.size(); ++index) join_in_place(index);
  }
  return make_arena();
}

Executor::Mode Planner::choose_mode(const StepRecord& step) const {
  const Kernel& kernel = executor_.kernel_of(step);
  const Items<uint32_t> inputs = program_[step.inputs];
  bool all_data_known = true;
  for (uint32_t i = 0; i < inputs.size(); ++i) {
    const Known known = executor_.known_[inputs[i]];
    if (known >= Known::at_plan) continue;
    if (known == Known::at_run) return Mode::pooled;
    if (shape_reads(kernel.traits, static_cast<int>(i), static_cast<int>(inputs.size()))) {
      return Mode::pooled;
    }
    all_data_known = false;
  }
  const bool needs_no_run = all_data_known || (kernel.traits & kShapeOnly) != 0;
  if (needs_no_run && (kernel.traits & kEffect) == 0) return Mode::done;
  return kernel.shape != nullptr ? Mode::in_arena : Mode::pooled;
}

Status Planner::plan_step(uint32_t index) {
  const StepRecord& step = steps_[index];
  const Kernel& kernel = executor_.kernel_of(step);
  const Items<uint32_t> outputs = program_[step.outputs];

  Executor::StepPlan& plan = executor_.plans_[index];
  plan = {choose_mode(step), nullptr};
  if (plan.mode == Mode::done) {
    FORGE_TRY(executor_.run_step(step, plan));
    for (const uint32_t id : outputs) executor_.known_[id] = Known::at_plan;
  } else if (plan.mode == Mode::in_arena) {
    Context context(executor_.resources_, executor_.operands(step), &executor_);
    context.set_scratch(this);  // for the rule of Bands, which revises the plan
    FORGE_TRY(executor_.locate(infer_shapes(kernel, context), step));
    plan.scratch_bytes = context.scratch_bytes();
    if (plan.scratch_bytes != 0) {
      scratch_of_[index] = add_lifetime(plan.scratch_bytes, index);
      scratch_of_[index]->last_step = index;
    }
    for (const uint32_t id : outputs) {
      executor_.known_[id] = Known::shape_at_plan;
      if (kernel.run == nullptr) continue;
      BufferLifetime* reused = id == outputs[0] ? buffer_to_overwrite(step) : nullptr;
      const auto bytes = static_cast<Dim>(executor_.value(id).bytes);
      settle(id, reused != nullptr ? reused : add_lifetime(bytes, index));
    }
  }

  // A view, even one whose shape comes late, keeps the memory that it looks at in use.
  if (kernel.run == nullptr) settle(outputs[0], lifetime_of_[program_[step.inputs][0]]);
  for (const uint32_t id : program_[step.releases]) {
    BufferLifetime* lifetime = lifetime_of_[id];
    if (lifetime != nullptr && --lifetime->users == 0) lifetime->last_step = index;
  }
  return Status::ok;
}

// It lasts past the final step, unless it is released before.
BufferLifetime* Planner::add_lifetime(Dim bytes, uint32_t step) {
  BufferLifetime& lifetime = lifetimes_.list[lifetimes_.count++];
  lifetime.bytes = bytes;
  lifetime.first_step = step;
  lifetime.last_step = steps_.size();
  return &lifetime;
}

void Planner::settle(uint32_t value, BufferLifetime* lifetime) {
  lifetime_of_[value] = lifetime;
  if (lifetime != nullptr) ++lifetime->users;
}

// The memory of an input that the kernel can turn into output 0, if nothing else will look at it.
BufferLifetime* Planner::buffer_to_overwrite(const StepRecord& step) const {
  if (!may_share_memory(executor_.resources_)) return nullptr;
  const Kernel& kernel = executor_.kernel_of(step);
  const Items<uint32_t> inputs = program_[step.inputs];
  const Tensor& output = executor_.value(program_[step.outputs][0]);
  for (uint32_t i = 0; i < inputs.size(); ++i) {
    BufferLifetime* lifetime = lifetime_of_[inputs[i]];
    const Tensor& input = executor_.value(inputs[i]);
    if (lifetime == nullptr || !may_overwrite(kernel, i)) continue;
    if (input.dtype != output.dtype || input.bytes != output.bytes) continue;
    uint32_t others = lifetime->users;
    for (const uint32_t id : program_[step.releases])
      others -= lifetime_of_[id] == lifetime ? 1 : 0;
    for (uint32_t j = 0; j < inputs.size(); ++j) {
      others += lifetime_of_[inputs[j]] == lifetime && !may_overwrite(kernel, j) ? 1 : 0;
    }
    if (others == 0) return lifetime;
  }
  return nullptr;
}

// Has the parts of a concatenation computed where they belong in the whole, which then needs its
// room from the first of them on. That is undone if it would raise the peak.
void Planner::join_in_place(uint32_t index) {
  const StepRecord& step = steps_[index];
  if ((executor_.kernel_of(step).traits & kJoins) == 0) return;
  const Items<uint32_t> parts = program_[step.inputs];
  const uint32_t output = program_[step.outputs][0];
  BufferLifetime* whole = lifetime_of_[output];
  if (whole == nullptr || !may_share_memory(executor_.resources_) ||
      !joins_end_to_end(executor_.value(parts[0]).shape, executor_.value(output).shape)) {
    return;
  }

  const Dim peak = peak_bytes(lifetimes_);
  Dim offset = 0;
  for (const uint32_t id : parts) {
    BufferLifetime* part = lifetime_of_[id];
    // A part that lived on could be overwritten together with the whole.
    if (part != nullptr && part->last_step == index && part->host == nullptr && part->bytes != 0) {
      part->host = whole;
      part->offset = offset;
      if (part->first_step < whole->first_step) whole->first_step = part->first_step;
    }
    offset += static_cast<Dim>(executor_.value(id).bytes);
  }
  if (peak_bytes(lifetimes_) <= peak) return;
  whole->first_step = index;
  for (BufferLifetime& lifetime : lifetimes_) {
    if (lifetime.host == whole) lifetime.host = nullptr;
  }
}

Status Planner::make_arena() {
  Resources& resources = executor_.resources_;
  const Dim bytes = lay_out(lifetimes_);
  resources.arena = resources.memory.acquire_exact(bytes);
  if (resources.arena == nullptr) return resources.out_of_memory(bytes);

  const auto point_at = [&](const BufferLifetime* lifetime, void*& data) {
    if (lifetime == nullptr) return;
    auto* address = static_cast<char*>(resources.arena->data());
    for (; lifetime != nullptr; lifetime = lifetime->host) address += lifetime->offset;
    data = address;
  };
  for (uint32_t id = 0; id < program_.model().values.count; ++id) {
    point_at(lifetime_of_[id], executor_.value(id).data);
  }
  for (uint32_t index = 0; index < steps_.size(); ++index) {
    point_at(scratch_of_[index], executor_.plans_[index].scratch);
  }
  return Status::ok;
}

}  // namespace forge::rt

FORGE_END_COLD
