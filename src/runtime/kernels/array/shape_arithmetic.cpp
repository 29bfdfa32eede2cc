// Rare kernels that work on shapes and permutations, and Bitcast.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"

namespace forge::rt {
namespace {

// Inputs 0 and 1 as shapes of one rank, the shorter with ones in front.
Status read_aligned(Context& c, Shape (&shapes)[2]) {
  for (int i = 0; i < 2; ++i) FORGE_TRY(c.read_shape(c.input(i), shapes[i]));
  for (int i = 0; i < 2; ++i) {
    while (shapes[i].rank < shapes[1 - i].rank) shapes[i] = with_dim(shapes[i], 0, 1);
  }
  for (int axis = 0; axis < shapes[0].rank; ++axis) {
    if (shapes[0][axis] != shapes[1][axis] && shapes[0][axis] != 1 && shapes[1][axis] != 1) {
      return c.fail("the shapes {} and {} do not broadcast", {shapes[0], shapes[1]});
    }
  }
  return Status::ok;
}

Status broadcast_args(Context& c) {
  Shape shapes[2];
  FORGE_TRY(read_aligned(c, shapes));
  for (int axis = 0; axis < shapes[0].rank; ++axis) {
    c.output(0).set_index(axis, shapes[shapes[0][axis] == 1 ? 1 : 0][axis]);
  }
  return Status::ok;
}

// For each of two shapes, the axes over which its gradient is summed. TensorFlow lists every axis
// of size 1, unless the shapes are the same.
Status broadcast_gradient_args(Context& c) {
  Shape shapes[2];
  FORGE_TRY(read_aligned(c, shapes));
  const bool same = shapes[0] == shapes[1] && c.input(0).count() == c.input(1).count();
  for (int i = 0; i < 2; ++i) {
    Shape axes;
    for (int axis = 0; axis < shapes[i].rank && !same; ++axis) {
      if (shapes[i][axis] == 1) axes.push(axis);
    }
    FORGE_TRY(c.allocate_output(i, {axes.rank}));
    for (int at = 0; at < axes.rank; ++at) c.output(i).set_index(at, axes[at]);
  }
  return Status::ok;
}

Status invert_permutation(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 1, "the permutation"));
  const Dim count = c.input(0).count();
  Tensor& inverse = c.output(0);
  for (Dim i = 0; i < count; ++i) inverse.set_index(i, -1);
  for (Dim i = 0; i < count; ++i) {
    const Dim place = c.input(0).index(i);
    FORGE_TRY(check_index(c, place, count));
    if (inverse.index(place) >= 0) return c.fail("the permutation holds {} twice", {place});
    inverse.set_index(place, i);
  }
  return Status::ok;
}

// Not a view, because the input may not be aligned for the new type.
Status bitcast(Context& c) {
  copy_all(c.input(0), c.output(0));
  return Status::ok;
}

}  // namespace

Status broadcast_args_shape(Context& c) {
  for (int i = 0; i < 2; ++i) FORGE_TRY(c.require_rank(c.input(i), 1, "a shape"));
  c.output(0).shape = c.input(c.input(0).count() > c.input(1).count() ? 0 : 1).shape;
  return Status::ok;
}

// A wider type uses up the last axis, and a narrower one adds an axis.
Status bitcast_shape(Context& c) {
  const Tensor& in = c.input(0);
  const auto from = static_cast<Dim>(element_size(in.dtype));
  const auto to = static_cast<Dim>(element_size(c.output(0).dtype));
  const bool fits =
      from >= to || (in.rank() > 0 && may_equal(dim_product(in.shape.back(), from), to));
  if (c.output(0).dtype == DType::boolean || !fits) {
    return c.fail("cannot take {} of shape {} as {}", {in.dtype, in.shape, c.output(0).dtype});
  }
  Shape result;
  result.append(in.shape, 0, from < to ? in.rank() - 1 : in.rank());
  if (from > to) result.push(from / to);
  c.output(0).shape = result;
  return Status::ok;
}

FORGE_KERNEL(BroadcastArgs, (i32, i64), broadcast_args)
FORGE_KERNEL(BroadcastGradientArgs, (i32, i64), broadcast_gradient_args)
FORGE_KERNEL(InvertPermutation, (i32, i64), invert_permutation)
FORGE_KERNEL(Bitcast, (any), bitcast)

}  // namespace forge::rt
