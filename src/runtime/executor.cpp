#include "runtime/executor.h"

#include <cstring>

#include "runtime/planner.h"
#include "runtime/platform/cold.h"
#include "runtime/program_check.h"

namespace forge::rt {

// Outside forge, only the archive that `bench --profile` builds for itself calls an observer.
#ifdef FORGE_OBSERVES_STEPS
constexpr bool kObservesSteps = true;
#else
constexpr bool kObservesSteps = kInDriver;
#endif

FORGE_BEGIN_COLD

Status Executor::load(const Program& program, const forge_library& library) {
  program_ = program;
  const ModelRecord& model = program.model();
  const uint64_t tensors = uint64_t{model.values.count} + model.variables.count;
  const uint64_t pointers = uint64_t{model.variables.count} + model.kernels.count;
  const uint64_t bytes = tensors * sizeof(Tensor) + pointers * sizeof(void*) +
                         uint64_t{model.main.steps.count} * sizeof(StepPlan) + model.values.count;
  FORGE_TRY(
      resources_.allocate_zeros(bytes < kMaxDim ? static_cast<Dim>(bytes) : kMaxDim, tables_));
  tables_->items = static_cast<Dim>(tensors);
  values_ = static_cast<Tensor*>(tables_->data());
  own_variables_ = values_ + model.values.count;
  kernels_ = reinterpret_cast<const Kernel**>(own_variables_ + model.variables.count);
  plans_ = reinterpret_cast<StepPlan*>(kernels_ + model.kernels.count);
  variables_ = reinterpret_cast<Tensor**>(plans_ + model.main.steps.count);
  known_ = reinterpret_cast<Known*>(variables_ + model.variables.count);

  for (uint32_t i = 0; i < model.variables.count; ++i) variables_[i] = &own_variables_[i];
  const Kernel** kernel = kernels_;
  for (const uint32_t name : program[model.kernels]) {
    *kernel++ = find_kernel(library, program.at(name));
  }
  return load_constants();
}

Status Executor::prepare() {
  const ModelRecord& model = program_.model();
  FORGE_TRY(run_block(model.prepare));
  for (const uint32_t id : program_[model.prepare.results]) known_[id] = Known::always;
  for (const uint32_t id : program_[model.main.params]) known_[id] = Known::input;
  return Status::ok;
}

void Executor::unload() {
  resources_.memory.release(tables_);
  resources_.memory.release(resources_.arena);
}

Status Executor::load_constants() {
  const Items<ValueRecord> records = program_[program_.model().values];
  for (uint32_t id = 0; id < records.size(); ++id) {
    const ValueRecord& record = records[id];
    Tensor& tensor = values_[id];
    tensor.dtype = record.dtype;
    for (const int64_t dim : program_[record.dims]) {
      tensor.shape.push(dim < 0 || dim > kMaxDim ? kMaxDim : static_cast<Dim>(dim));
    }
    if (record.is_constant == 0) continue;
    known_[id] = Known::always;
    tensor.data = const_cast<char*>(program_.at(record.data_offset));
    tensor.bytes = static_cast<size_t>(record.data_bytes);
    if (resources_.measure(tensor) != Status::ok || tensor.bytes != record.data_bytes) {
      return resources_.fail(Status::invalid_program, "the Program is malformed");
    }
  }
  return Status::ok;
}

void Executor::share_variables(const Executor& other) {
  const auto first_value = [](const Program& program, uint32_t variable) -> const ValueRecord& {
    return program[program.model().values][program[program.model().variables][variable]];
  };
  for (uint32_t mine = 0; mine < program_.model().variables.count; ++mine) {
    const ValueRecord& record = first_value(program_, mine);
    if (record.shared_variable == 0) continue;
    for (uint32_t theirs = 0; theirs < other.program_.model().variables.count; ++theirs) {
      const ValueRecord& candidate = first_value(other.program_, theirs);
      if (candidate.shared_variable == record.shared_variable && candidate.dtype == record.dtype) {
        variables_[mine] = other.variables_[theirs];
      }
    }
  }
}

Status Executor::reset_variables(bool is_new_session) {
  const Items<uint32_t> first_values = program_[program_.model().variables];
  for (uint32_t i = 0; i < first_values.size(); ++i) {
    Tensor& variable = own_variables_[i];
    if (variables_[i] != &variable) continue;
    // A copy, so that the first run holds as many buffers as each later one.
    const Tensor& first = values_[first_values[i]];
    resources_.share(variable, first);
    FORGE_TRY(resources_.allocate(variable));
    std::memcpy(variable.data, first.data, variable.bytes);
    const ValueRecord& record = program_[program_.model().values][first_values[i]];
    if (record.is_constant == kResetsToZeros && !is_new_session) {
      std::memset(variable.data, 0, variable.bytes);
    }
  }
  return Status::ok;
}

Status Executor::plan() {
  for (uint32_t id = 0; id < program_.model().values.count; ++id) {
    if (known_[id] == Known::input || known_[id] == Known::always) continue;
    known_[id] = Known::at_run;
    resources_.memory.release(values_[id]);
  }
  resources_.memory.release(resources_.arena);
  resources_.arena = nullptr;
  resources_.memory.trim();
  return Planner(*this).plan();
}

FORGE_END_COLD

Status Executor::run_main() {
  const StepPlan* plan = plans_;
  for (const StepRecord& step : program_[program_.model().main.steps]) {
    if (plan->mode != Mode::done) FORGE_TRY(run_step(step, *plan));
    release(step.releases);
    ++plan;
  }
  return Status::ok;
}

Status Executor::run_block(const BlockRecord& block) {
  for (const StepRecord& step : program_[block.steps]) {
    FORGE_TRY(run_step(step, {Mode::pooled, nullptr}));
    release(step.releases);
  }
  return check_cancelled();  // even a loop with no steps ends
}

Status Executor::check_cancelled() {
  if (!resources_.cancelled.load(std::memory_order_relaxed)) return Status::ok;
  return resources_.fail(Status::cancelled, "the run was cancelled");
}

FORGE_COMPACT Status Executor::run_step(const StepRecord& step, const StepPlan& plan) {
  const Kernel& kernel = kernel_of(step);
  Context context(resources_, operands(step), this);
  context.set_scratch(plan.scratch);
  current_step_ = &step;
  FORGE_TRY(locate(
      plan.mode == Mode::in_arena ? run_shaped(kernel, context) : evaluate(kernel, context), step));
  if (kObservesSteps && observer_ != nullptr) observer_(observer_context_, step, context);
  return check_cancelled();
}

Status Executor::locate(Status status, const StepRecord& step) {
  if (status != Status::ok) resources_.error.append(", in node '{}'", {program_.at(step.name)});
  return status;
}

Operands Executor::operands(const StepRecord& step) const {
  return {values_,
          program_[step.inputs].begin(),
          program_[step.outputs].begin(),
          static_cast<int>(step.inputs.count),
          static_cast<int>(step.outputs.count),
          program_[step.params].begin(),
          step.params.count};
}

void Executor::release(Slice<uint32_t> ids) {
  for (const uint32_t id : program_[ids]) {
    if (known_[id] < Known::input) resources_.memory.release(values_[id]);
  }
}

void Executor::release_computed() {
  for (uint32_t id = 0; id < program_.model().values.count; ++id) {
    if (known_[id] < Known::input) resources_.memory.release(values_[id]);
  }
}

bool Executor::may_overwrite(int input, int32_t other_holders) const {
  const uint32_t id = program_[current_step_->inputs][static_cast<uint32_t>(input)];
  const Buffer* owner = values_[id].owner;
  if (known_[id] >= Known::input || owner == nullptr) return false;
  if (owner->references != 1 + other_holders) return false;
  for (const uint32_t released : program_[current_step_->releases]) {
    if (released == id) return true;
  }
  return false;
}

}  // namespace forge::rt
