#include "runtime/executor.h"

#include <cstring>

#include "runtime/planner.h"

namespace forge::rt {

Status Executor::load(const forge_kernel_entry* kernels, size_t kernel_count) {
  const ProgramHeader& header = program_.header();
  const size_t tensor_count = header.values.count + header.variables.count;
  const size_t bytes = tensor_count * sizeof(Tensor) + header.kernels.count * sizeof(void*) +
                       header.main.steps.count * sizeof(StepPlan) + header.values.count;
  tables_ = resources_.memory.acquire_exact(static_cast<Dim>(bytes));
  if (tables_ == nullptr) return resources_.out_of_memory(static_cast<Dim>(bytes));
  std::memset(tables_->data(), 0, bytes);
  tables_->items = static_cast<Dim>(tensor_count);
  values_ = static_cast<Tensor*>(tables_->data());
  variables_ = values_ + header.values.count;
  kernels_ = reinterpret_cast<const Kernel**>(variables_ + header.variables.count);
  plans_ = reinterpret_cast<StepPlan*>(kernels_ + header.kernels.count);
  known_ = reinterpret_cast<Known*>(plans_ + header.main.steps.count);

  FORGE_TRY(find_kernels(kernels, kernel_count));
  FORGE_TRY(load_constants());
  FORGE_TRY(run_block(header.prepare));
  for (const uint32_t id : program_[header.prepare.results]) known_[id] = Known::always;
  for (const uint32_t id : program_[header.main.params]) known_[id] = Known::input;
  resources_.memory.trim();
  return reset_variables();
}

void Executor::unload() {
  resources_.memory.release(tables_);
  resources_.memory.release(resources_.arena);
}

Status Executor::find_kernels(const forge_kernel_entry* kernels, size_t kernel_count) {
  const Kernel** found = kernels_;
  for (const uint32_t text : program_[program_.header().kernels]) {
    const char* name = program_.at(text);
    size_t i = 0;
    while (i < kernel_count && std::strcmp(kernels[i].name, name) != 0) ++i;
    if (i == kernel_count) {
      return resources_.fail(Status::missing_kernel, "this library has no kernel {}", {name});
    }
    *found++ = kernels[i].kernel;
  }
  return Status::ok;
}

Status Executor::load_constants() {
  const Range<ValueRecord> records = program_[program_.header().values];
  for (uint32_t id = 0; id < records.size(); ++id) {
    Tensor& tensor = values_[id];
    tensor.dtype = records[id].dtype;
    if (records[id].is_constant == 0) continue;
    known_[id] = Known::always;
    for (const int64_t dim : program_[records[id].dims]) {
      tensor.shape.push(dim > kMaxDim ? kMaxDim : static_cast<Dim>(dim));
    }
    tensor.data = const_cast<char*>(program_.at(records[id].data_offset));
    tensor.bytes = static_cast<size_t>(records[id].data_bytes);
    FORGE_TRY(resources_.measure(tensor));
  }
  return Status::ok;
}

Status Executor::reset_variables() {
  Tensor* variable = variables_;
  for (const uint32_t id : program_[program_.header().variables]) {
    // A copy, so that the first run holds as many buffers as each later one.
    resources_.share(*variable, values_[id]);
    FORGE_TRY(resources_.allocate(*variable));
    std::memcpy(variable->data, values_[id].data, variable->bytes);
    ++variable;
  }
  return Status::ok;
}

Status Executor::plan() {
  for (uint32_t id = 0; id < program_.header().values.count; ++id) {
    if (known_[id] == Known::input || known_[id] == Known::always) continue;
    known_[id] = Known::at_run;
    resources_.memory.release(values_[id]);
  }
  resources_.memory.release(resources_.arena);
  resources_.arena = nullptr;
  resources_.memory.trim();
  return Planner(*this).plan();
}

Status Executor::run_main() {
  const StepPlan* plan = plans_;
  for (const StepRecord& step : program_[program_.header().main.steps]) {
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
  return Status::ok;
}

Status Executor::run_step(const StepRecord& step, const StepPlan& plan) {
  const Kernel& kernel = kernel_of(step);
  Context context(resources_, operands(step), this);
  context.set_scratch(plan.scratch);
  current_step_ = &step;
  FORGE_TRY(locate(
      plan.mode == Mode::in_arena ? run_shaped(kernel, context) : evaluate(kernel, context), step));
  if (kInDriver && observer_ != nullptr) observer_(observer_context_, step, context);
  return Status::ok;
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
  for (uint32_t id = 0; id < program_.header().values.count; ++id) {
    if (known_[id] < Known::input) resources_.memory.release(values_[id]);
  }
}

bool Executor::may_overwrite(int input) const {
  const uint32_t id = program_[current_step_->inputs][static_cast<uint32_t>(input)];
  const Buffer* owner = values_[id].owner;
  if (known_[id] >= Known::input || owner == nullptr || owner->references != 1) return false;
  for (const uint32_t released : program_[current_step_->releases]) {
    if (released == id) return true;
  }
  return false;
}

}  // namespace forge::rt
