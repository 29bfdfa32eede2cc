#include "compiler/local_session.h"

#include <chrono>

#include "compiler/catalogue.h"
#include "runtime/session.h"

namespace forge::compiler {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

struct Profiler {
  const rt::Program& program;
  std::vector<StepTime> steps;
  Clock::time_point started;
};

void record_step(void* context, const rt::StepRecord& step, const rt::Tensor* values) {
  auto& profiler = *static_cast<Profiler*>(context);
  const double milliseconds = milliseconds_since(profiler.started);
  const rt::Program& program = profiler.program;
  profiler.steps.push_back(
      {program.at(step.name), program.at(program[program.header().kernels][step.kernel]),
       step.outputs.count > 0 ? to_string(values[program[step.outputs][0]].shape) : "",
       milliseconds});
  profiler.started = Clock::now();
}

}  // namespace

LocalSession::LocalSession(const CompiledModel& model, int threads, rt::Isa isa)
    : program_(model.program.size() / sizeof(Line) + 1), session_(nullptr, forge_destroy) {
  std::memcpy(program_.data(), model.program.data(), model.program.size());
  std::vector<forge_kernel_entry> kernels;
  for (const CatalogueEntry& entry : catalogue()) kernels.push_back({entry.name, entry.kernel});

  forge_options options{};
  options.threads = threads;
  options.log_context = last_message_.get();
  options.log = [](void* context, int32_t /*level*/, const char* message) {
    *static_cast<std::string*>(context) = message;
  };
  forge_session* session = nullptr;
  const forge_model description{program_.data(), model.program.size(), kernels.data(),
                                kernels.size()};
  require_ok(static_cast<int32_t>(forge_session::create(description, options, isa, session)));
  session_.reset(session);
}

void LocalSession::set_inputs(const std::vector<Array>& inputs) {
  int32_t index = 0;
  for (const Array& input : inputs) {
    const std::vector<int64_t> dims(input.shape().begin(), input.shape().end());
    const forge_tensor tensor{static_cast<int32_t>(input.dtype()), input.shape().rank, dims.data(),
                              input.bytes().data(), input.bytes().size()};
    require_ok(forge_set_input(handle(), index++, &tensor));
  }
}

double LocalSession::run() {
  const Clock::time_point started = Clock::now();
  require_ok(forge_run(handle()));
  return milliseconds_since(started);
}

std::vector<StepTime> LocalSession::profile(int runs) {
  rt::Executor& executor = session_->executor();
  std::vector<StepTime> best;
  for (int run = 0; run < runs; ++run) {
    Profiler profiler{executor.program(), {}, Clock::now()};
    executor.observe(record_step, &profiler);
    const forge_status status = forge_run(handle());
    executor.observe(nullptr, nullptr);
    require_ok(status);
    if (run == 0) best = profiler.steps;
    for (size_t i = 0; i < best.size(); ++i) {
      best[i].milliseconds = std::min(best[i].milliseconds, profiler.steps[i].milliseconds);
    }
  }
  return best;
}

std::vector<Array> LocalSession::outputs() {
  std::vector<Array> arrays;
  for (int32_t index = 0; index < forge_output_count(handle()); ++index) {
    forge_tensor tensor;
    require_ok(forge_get_output(handle(), index, &tensor));
    Shape shape;
    for (int axis = 0; axis < tensor.rank; ++axis) shape.push(tensor.dims[axis]);
    arrays.emplace_back(static_cast<DType>(tensor.dtype), shape,
                        std::string(static_cast<const char*>(tensor.data), tensor.bytes));
  }
  return arrays;
}

void LocalSession::require_ok(int32_t status) const {
  if (status != 0) throw Error(Fault::model, *last_message_);
}

}  // namespace forge::compiler
