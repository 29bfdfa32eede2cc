// Einsum as nested loops. The compiler turns one with two operands of known rank into a MatMul,
// with the help of einsum_views.cpp.
#include "runtime/kernel.h"
#include "runtime/kernels/common/broadcast.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/einsum_params.h"

namespace forge::rt {
namespace {

// A loop for each label, and then one for each axis of the ellipsis, counted from its end.
constexpr int kLoops = EinsumParams::kMaxLabels + kMaxRank;

struct Loop {
  bool used = false;
  bool in_output = false;
  Dim size = 1;
  Dim steps[2] = {};
};

struct Loops {
  Loop all[kLoops];
  int ellipsis_rank = 0;
  int of_output[kMaxRank] = {};
  Shape output;
};

// Calls visit(loop) for each axis that the term stands for, the last one first.
template <typename Visit>
Status for_each_axis(const EinsumParams::Term& term, int ellipsis_rank, const Visit& visit) {
  for (int i = term.count - 1; i >= 0; --i) {
    const int label = term.labels[i];
    if (label != EinsumParams::kEllipsis) FORGE_TRY(visit(label));
    for (int j = 0; label == EinsumParams::kEllipsis && j < ellipsis_rank; ++j) {
      FORGE_TRY(visit(EinsumParams::kMaxLabels + j));
    }
  }
  return Status::ok;
}

// The attributes come from a Program, which may be damaged.
Status require_valid(Context& c, bool valid) {
  return valid ? Status::ok : c.malformed();
}

bool is_valid(const EinsumParams::Term& term) {
  if (term.count < 0 || term.count > kMaxRank + 1) return false;
  for (int i = 0; i < term.count; ++i) {
    const int label = term.labels[i];
    if (label < EinsumParams::kEllipsis || label >= EinsumParams::kMaxLabels) return false;
  }
  return term.count - term.named_axes() <= 1;
}

Status add_operand(Context& c, const EinsumParams::Term& term, int operand, Loops& loops) {
  const Shape& shape = c.input(operand).shape;
  const int named = term.named_axes();
  if (named == term.count ? shape.rank != named : shape.rank < named) {
    return c.fail("the equation names {} axes of an operand of shape {}", {named, shape});
  }
  loops.ellipsis_rank = maximum(loops.ellipsis_rank, shape.rank - named);
  int axis = shape.rank;
  return for_each_axis(term, shape.rank - named, [&](int index) {
    Loop& loop = loops.all[index];
    const Dim size = shape[--axis];
    const bool broadcasts = index >= EinsumParams::kMaxLabels;
    Shape both{loop.used ? loop.size : size};
    if (broadcasts ? !broadcast_into(both, {size}) : !may_equal(both[0], size)) {
      return c.fail("the equation needs sizes {} and {} to be equal", {loop.size, size});
    }
    loop.size = broadcasts ? both[0] : better_known(both[0], size);
    loop.used = true;
    if (size != 1 && shape.is_known()) loop.steps[operand] += shape.count(axis + 1, shape.rank);
    return Status::ok;
  });
}

Status plan_loops(Context& c, Loops& loops) {
  const auto params = c.params<EinsumParams>();
  FORGE_TRY(require_valid(c, c.input_count() <= 2 && is_valid(params.inputs[0]) &&
                                 is_valid(params.inputs[1]) && is_valid(params.output)));
  for (int i = 0; i < c.input_count(); ++i) FORGE_TRY(add_operand(c, params.inputs[i], i, loops));
  const int named = params.output.named_axes();
  if (named == params.output.count && loops.ellipsis_rank > 0) {
    return c.fail("the equation's output needs an ellipsis");
  }
  int axis = named + loops.ellipsis_rank;
  if (axis > kMaxRank) return c.fail("the output has more than {} dimensions", {kMaxRank});
  loops.output.rank = axis;
  return for_each_axis(params.output, loops.ellipsis_rank, [&](int index) {
    FORGE_TRY(require_valid(c, !loops.all[index].in_output));
    loops.all[index].in_output = true;
    loops.of_output[--axis] = index;
    loops.output[axis] = loops.all[index].size;
    return Status::ok;
  });
}

// Sums over the loops from `index` on that are not the output's. `b` is null for one operand.
template <typename T>
T sum_from(const Loops& loops, int index, const T* a, const T* b) {
  while (index < kLoops && (loops.all[index].in_output || loops.all[index].size == 1)) ++index;
  if (index == kLoops) return b == nullptr ? *a : multiply(*a, *b);
  const Loop& loop = loops.all[index];
  T sum{};
  for (Dim i = 0; i < loop.size; ++i) {
    sum = add(sum, sum_from(loops, index + 1, a + i * loop.steps[0], b + i * loop.steps[1]));
  }
  return sum;
}

template <typename T>
Status einsum(Context& c) {
  Loops loops;
  FORGE_TRY(plan_loops(c, loops));
  const T* a = c.input(0).as<T>();
  const T* b = c.input_count() > 1 ? c.input(1).as<T>() : nullptr;
  const Dim count = loops.output.count();
  c.parallel_for(count, kLoops + c.input(0).count() / count, [&](Dim begin, Dim end, int) {
    for (Dim at = begin; at < end; ++at) {
      Dim offsets[2] = {};
      Dim rest = at;
      for (int axis = loops.output.rank - 1; axis >= 0; --axis) {
        const Loop& loop = loops.all[loops.of_output[axis]];
        for (int i = 0; i < 2; ++i) offsets[i] += rest % loop.size * loop.steps[i];
        rest /= loop.size;
      }
      c.output(0).as<T>()[at] = sum_from(loops, 0, a + offsets[0], b + offsets[1]);
    }
  });
  return Status::ok;
}

}  // namespace

Status einsum_shape(Context& c) {
  Loops loops;
  FORGE_TRY(plan_loops(c, loops));
  c.output(0).shape = loops.output;
  return Status::ok;
}

FORGE_KERNEL(Einsum, (f32, f64, i32, i64, c64), einsum<T>)

}  // namespace forge::rt
