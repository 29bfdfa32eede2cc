#pragma once

#include "runtime/kernel.h"
#include "runtime/program.h"
#include "runtime/resources.h"

namespace forge::rt {

struct LoadedModel;

// What a session does differently for a model whose shapes change with each run. It is reached
// through a pointer, so that only a library with the kernel RunUnplanned holds it.
struct Unplanned {
  // Takes the place of planning, so every step draws on the pool.
  Status (*before_run)(Resources&);
  // True if it has given the input that data, with no copy.
  bool (*adopt)(Resources&, LoadedModel&, Tensor& input, const void* data);
};

// Runs a Program's blocks.
//
// Planning goes through the main block once for the inputs' shapes. A step that needs no input
// data, such as shape arithmetic, runs there and then. A step whose shapes follow from those gets
// places in the arena. The rest, and all steps of inner blocks, draw on the pool as they run.
class Executor {
 public:
  // Told of each step once it has run. Only forge itself can watch.
  using Observer = void (*)(void* context, const StepRecord& step, Context& operands);

  explicit Executor(Resources& resources) : resources_(resources) {}

  // Finds the kernels and the constants. Call unload() afterwards, even if this fails.
  Status load(const Program& program, const forge_library& library);
  // Runs the prepare block, whose parameters must be set.
  Status prepare();
  void unload();
  // Has each variable that `other` holds too stand for that one, which must outlive this.
  void share_variables(const Executor& other);
  // Of those that are its own.
  Status reset_variables(bool is_new_session);

  // The main block's parameters must be set. Planning again is needed once their shapes change.
  Status plan();
  Status run_main();
  // Lets go of all that the last run computed, whether or not it finished.
  void release_computed();

  void observe(Observer observer, void* context) {
    observer_ = observer;
    observer_context_ = context;
  }

  // Whether the plan puts the outputs of this step of the main block in the arena.
  bool is_in_arena(uint32_t step) const { return plans_[step].mode == Mode::in_arena; }
  Dim scratch_bytes(uint32_t step) const { return plans_[step].scratch_bytes; }

  const Program& program() const { return program_; }
  const Kernel& kernel_of(const StepRecord& step) const { return *kernels_[step.kernel]; }
  Tensor& value(uint32_t id) { return values_[id]; }

  // For kernels of control flow, lists and state.
  const StepRecord& current_step() const { return *current_step_; }
  Status run_block(const BlockRecord& block);
  void release(Slice<uint32_t> ids);
  // Whether the current step may change this input in place, as nothing else will see it, but for
  // that many holders that the caller answers for.
  bool may_overwrite(int input, int32_t other_holders = 0) const;
  Tensor& variable(uint32_t index) { return *variables_[index]; }

  const Unplanned* unplanned = nullptr;

 private:
  friend class PlannedBlock;
  friend class Planner;
  friend class BandPlanner;
  friend class BandRunner;

  // How early a value is known. Each state implies those before it.
  enum class Known : uint8_t { at_run, shape_at_plan, input, at_plan, always };
  enum class Mode : uint8_t { pooled, in_arena, done };

  struct StepPlan {
    Mode mode;
    void* scratch;
    Dim scratch_bytes = 0;
  };

  Status load_constants();
  Operands operands(const StepRecord& step) const;
  Status run_step(const StepRecord& step, const StepPlan& plan);
  Status check_cancelled();
  Status locate(Status status, const StepRecord& step);

  Resources& resources_;
  Program program_;
  Buffer* tables_ = nullptr;  // holds the six arrays below
  Tensor* values_ = nullptr;
  Tensor* own_variables_ = nullptr;
  Tensor** variables_ = nullptr;  // each is its own, or another executor's
  const Kernel** kernels_ = nullptr;
  StepPlan* plans_ = nullptr;
  Known* known_ = nullptr;
  const StepRecord* current_step_ = nullptr;
  Observer observer_ = nullptr;
  void* observer_context_ = nullptr;
};

}  // namespace forge::rt
