// The part of Executor that plans.

#include <cstring>

#include "runtime/arena_layout.h"
#include "runtime/executor.h"

namespace forge::rt {

Status Executor::plan() {
  const ProgramHeader& header = program_.header();
  for (uint32_t id = 0; id < header.values.count; ++id) {
    if (known_[id] == Known::input || known_[id] == Known::always) continue;
    known_[id] = Known::at_run;
    resources_.memory.release(values_[id]);
  }
  resources_.memory.release(resources_.arena);
  resources_.arena = nullptr;
  resources_.memory.trim();

  // At most one lease for each value and one for each step's scratch memory.
  const size_t most_leases = header.values.count + header.main.steps.count;
  const size_t bytes = most_leases * sizeof(Lease) + header.values.count * sizeof(void*);
  Buffer* storage = resources_.memory.acquire_exact(static_cast<Dim>(bytes));
  if (storage == nullptr) return resources_.out_of_memory(static_cast<Dim>(bytes));
  std::memset(storage->data(), 0, bytes);
  auto* list = static_cast<Lease*>(storage->data());
  Leases leases{list, 0, reinterpret_cast<Lease**>(list + most_leases)};

  Status status = Status::ok;
  for (uint32_t index = 0; index < header.main.steps.count && status == Status::ok; ++index) {
    status = plan_step(index, leases);
  }
  if (status == Status::ok) status = place_leases(leases);
  resources_.memory.release(storage);
  return status;
}

Executor::Mode Executor::choose_mode(const StepRecord& step) const {
  const Kernel& kernel = *kernels_[step.kernel];
  const Range<uint32_t> inputs = program_[step.inputs];
  bool all_data_known = true;
  for (uint32_t i = 0; i < inputs.size(); ++i) {
    const Known known = known_[inputs[i]];
    if (known >= Known::at_plan) continue;
    if (known == Known::at_run) return Mode::pooled;
    if (shape_reads(kernel, static_cast<int>(i), static_cast<int>(inputs.size()))) {
      return Mode::pooled;
    }
    all_data_known = false;
  }
  const bool needs_no_run = all_data_known || (kernel.traits & kShapeOnly) != 0;
  if (needs_no_run && (kernel.traits & kEffect) == 0) return Mode::done;
  return kernel.shape != nullptr ? Mode::in_arena : Mode::pooled;
}

Status Executor::plan_step(uint32_t index, Leases& leases) {
  const StepRecord& step = program_[program_.header().main.steps][index];
  const Kernel& kernel = *kernels_[step.kernel];
  const Range<uint32_t> outputs = program_[step.outputs];
  const auto add_lease = [&](Dim bytes, void** address) {
    Lease* lease = &leases.list[leases.count++];
    *lease = {bytes, index, index, address, 0, nullptr};
    return lease;
  };

  StepPlan& plan = plans_[index];
  plan = {choose_mode(step), nullptr};
  if (plan.mode == Mode::done) {
    FORGE_TRY(run_step(step, plan));
    for (const uint32_t id : outputs) known_[id] = Known::at_plan;
  } else if (plan.mode == Mode::in_arena) {
    Context context(resources_, operands(step), this);
    FORGE_TRY(locate(infer_shapes(kernel, context), step));
    if (context.scratch_bytes() != 0) add_lease(context.scratch_bytes(), &plan.scratch);
    for (const uint32_t id : outputs) {
      known_[id] = Known::shape_at_plan;
      if (kernel.run == nullptr) continue;
      leases.of_value[id] = add_lease(static_cast<Dim>(values_[id].bytes), &values_[id].data);
    }
  }

  // A view, even one whose shape comes late, keeps the memory that it looks at in use.
  if (kernel.run == nullptr) {
    leases.of_value[outputs[0]] = leases.of_value[program_[step.inputs][0]];
  }
  for (const uint32_t id : program_[step.releases]) {
    if (Lease* lease = leases.of_value[id]) lease->last_step = index;
  }
  return Status::ok;
}

Status Executor::place_leases(Leases& leases) {
  for (const uint32_t id : program_[program_.header().main.results]) {
    if (Lease* lease = leases.of_value[id]) lease->last_step = UINT32_MAX;
  }
  const Dim bytes = lay_out(leases.list, leases.count);
  resources_.arena = resources_.memory.acquire_exact(bytes);
  if (resources_.arena == nullptr) return resources_.out_of_memory(bytes);
  for (size_t i = 0; i < leases.count; ++i) {
    const Lease& lease = leases.list[i];
    *lease.address = static_cast<char*>(resources_.arena->data()) + lease.offset;
  }
  return Status::ok;
}

}  // namespace forge::rt
