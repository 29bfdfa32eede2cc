#include "inspect/local_session.h"

#include <chrono>
#include <unordered_map>

#include "graph/kernel_registry.h"
#include "runtime/program_source.h"

namespace forge::inspect {
namespace {

using Clock = std::chrono::steady_clock;
using Positions = std::unordered_map<const rt::StepRecord*, size_t>;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// Sums up each step's calls during one run.
class Profiler {
 public:
  explicit Profiler(rt::Executor& executor) : executor_(executor) {
    executor_.observe(record, this);
  }
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler() { executor_.observe(nullptr, nullptr); }

  // Adds the steps that `best` lacks, and lowers the times of the others.
  void merge_into(std::vector<StepTime>& best, Positions& positions) const {
    for (const auto& [record, step] : steps_) {
      const auto [position, is_new] = positions.try_emplace(record, best.size());
      if (is_new) best.push_back(step);
      if (step.milliseconds < best[position->second].milliseconds) best[position->second] = step;
    }
  }

 private:
  static void record(void* context, const rt::StepRecord& record, rt::Context& operands) {
    auto& self = *static_cast<Profiler*>(context);
    const double milliseconds = milliseconds_since(self.started_);
    StepTime& step = self.entry_for(record);
    const StepCost cost = cost_of(step.kernel, self.executor_.kernel_of(record), operands);
    ++step.calls;
    step.milliseconds += milliseconds;
    step.cost.macs += cost.macs;
    step.cost.bytes += cost.bytes;
    self.started_ = Clock::now();
  }

  StepTime& entry_for(const rt::StepRecord& record) {
    const auto [position, is_new] = positions_.try_emplace(&record, steps_.size());
    if (is_new) {
      const rt::Program& program = executor_.program();
      StepTime step;
      step.offset = offset_of(program, record);
      step.node = program.at(record.name);
      step.kernel = program.at(program[program.model().kernels][record.kernel]);
      // The whole output, of which the operands may be a band.
      if (record.outputs.count > 0) {
        step.shape = to_string(executor_.value(program[record.outputs][0]).shape);
      }
      steps_.emplace_back(&record, std::move(step));
    }
    return steps_[position->second].second;
  }

  rt::Executor& executor_;
  std::vector<std::pair<const rt::StepRecord*, StepTime>> steps_;
  Positions positions_;
  Clock::time_point started_ = Clock::now();
};

}  // namespace

LocalSession::LocalSession(const compiler::CompiledModel& model, const SessionOptions& chosen)
    : program_(model.program_with_models().size() / sizeof(Line) + 1),
      session_(nullptr, forge_destroy) {
  const std::string& program = model.program_with_models();
  std::memcpy(program_.data(), program.data(), program.size());

  forge_options options{};
  options.threads = chosen.threads;
  options.seed = chosen.seed;
  options.log_context = last_message_.get();
  options.log = [](void* context, int32_t /*level*/, const char* message) {
    *static_cast<std::string*>(context) = message;
  };
  forge_session* session = nullptr;
  options.model = model.models.at(chosen.model).name.c_str();
  const forge_library library = library_of(program_.data());
  const Clock::time_point started = Clock::now();
  require_ok(
      forge_session::create({&library, &options, nullptr, 0, chosen.cpu, chosen.oversubscribes},
                            rt::open_linked, &session));
  create_milliseconds_ = milliseconds_since(started);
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
  run();  // so that the steps that run while planning are left out
  std::vector<StepTime> best;
  Positions positions;
  for (int left = runs; left > 0; --left) {
    Profiler profiler(session_->executor());
    run();
    profiler.merge_into(best, positions);
  }
  return best;
}

MemoryUse LocalSession::memory_use() const {
  return {session_->arena_bytes(), peak_live_bytes(session_->executor()), session_->held_bytes()};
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

std::vector<Array> run_once(const compiler::CompiledModel& library,
                            const std::vector<Array>& inputs, const SessionOptions& options) {
  LocalSession session(library, options);
  session.set_inputs(inputs);
  session.run();
  return session.outputs();
}

}  // namespace forge::inspect
