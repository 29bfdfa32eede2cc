// A decoder's cache grows with each token, so no plan would serve twice. Its session runs every
// step from the pool instead, whose buffers have room to grow.
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/loaded_model.h"

namespace forge::rt {
namespace {

// What the cache has outgrown, or a long prompt has left, is not needed again.
Status before_unplanned_run(Resources& resources) {
  resources.memory.trim_idle();
  return Status::ok;
}

// An app feeds each cache that a run gave it to the next run.
bool adopt_output(Resources& resources, LoadedModel& model, Tensor& input, const void* data) {
  for (uint32_t i = 0; i < model.executor.program().model().outputs.count; ++i) {
    Tensor output = model.outputs[i].tensor;
    // One with other references may be an input, into which the app can write.
    if (output.data != data || output.owner == nullptr || output.owner->references != 1 ||
        output.bytes != input.bytes || output.dtype != input.dtype) {
      continue;
    }
    output.shape = input.shape;
    resources.share(input, output);
    return true;
  }
  return false;
}

Status run_unplanned(Context& c) {
  static constexpr Unplanned kUnplanned{before_unplanned_run, adopt_output};
  c.executor().unplanned = &kUnplanned;
  // Room that is never touched costs nothing, unless it counts towards a limit.
  Memory& memory = c.resources().memory;
  if (memory.limit() == SIZE_MAX) memory.use_coarse_classes();
  return Status::ok;
}

// Anywhere else, it would leave the session with a plan for other shapes.
bool is_first_in_prepare(const Program& program, const StepRecord& step) {
  const Slice<StepRecord> steps = program.model().prepare.steps;
  return steps.count != 0 && &step == program[steps].begin() && step.blocks.count == 0;
}

// Whoever else holds the cache sees only its old rows, which stay as they are.
Status append_to_cache(Context& c) {
  const Tensor& cache = c.input(0);
  const Tensor& rows = c.input(1);
  Tensor& longer = c.output(0);
  const bool has_room = cache.owner != nullptr && cache.data == cache.owner->data() &&
                        cache.owner->capacity >= longer.bytes;
  // A plan checks its steps' operands only once, and a second append could change them afterwards.
  if (has_room && c.executor().unplanned != nullptr) {
    Tensor in_place = longer;
    in_place.data = cache.data;
    in_place.owner = cache.owner;
    c.resources().share(longer, in_place);
  } else if (cache.bytes != 0) {
    std::memcpy(longer.data, cache.data, cache.bytes);
  }
  if (rows.bytes != 0) std::memmove(longer.as<char>() + cache.bytes, rows.data, rows.bytes);
  return Status::ok;
}

}  // namespace

Status append_to_cache_shape(Context& c) {
  const Shape& cache = c.input(0).shape;
  const Shape& rows = c.input(1).shape;
  Shape shape = cache;
  bool fits = cache.rank > 0 && rows.rank == cache.rank;
  for (int axis = 1; fits && axis < cache.rank; ++axis) {
    fits = may_equal(cache[axis], rows[axis]);
    shape[axis] = better_known(cache[axis], rows[axis]);
  }
  if (!fits) return c.fail("cannot append {} to a cache of {}, with tokens first", {rows, cache});
  shape[0] = dim_sum(cache[0], rows[0]);
  c.output(0).shape = shape;
  return Status::ok;
}

FORGE_KERNEL(AppendToCache, (any), append_to_cache)
FORGE_KERNEL(RunUnplanned, (any), run_unplanned, 0, is_first_in_prepare)

}  // namespace forge::rt
