// Kernels that reorder axes: Transpose, and the shuffles between depth and space.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/microkernels/vector_math.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

// Takes input 0 as having `shape`, and writes its axes in the given order.
Status permute(Context& c, const Shape& shape, const Shape& order) {
  const Shape strides = strides_of(shape);
  StridedCopy copy(c.input(0), c.output(0));
  for (const Dim axis : order) copy.add_axis(shape.dims[axis], strides.dims[axis]);
  const bool uses_microkernel = c.input(0).dtype == DType::f32 && !c.uses_reference();
  copy.run(c, uses_microkernel ? microkernel::transpose_floats(c.cpu()) : nullptr);
  return Status::ok;
}

Status read_permutation(Context& c, Shape& order) {
  const int rank = c.input(0).rank();
  FORGE_TRY(require_shape(c, c.input(1), {rank}, "the permutation"));
  bool seen[kMaxRank] = {};
  for (int i = 0; i < rank; ++i) {
    int axis = 0;
    FORGE_TRY(c.resolve_axis(c.input(1).index(i), rank, axis));
    if (seen[axis]) return c.fail("the permutation names axis {} twice", {axis});
    seen[axis] = true;
    order.push(axis);
  }
  return Status::ok;
}

Status transpose(Context& c) {
  Shape order;
  FORGE_TRY(read_permutation(c, order));
  return permute(c, c.input(0).shape, order);
}

template <bool kToSpace>
Status depth_shuffle_shape(Context& c) {
  const auto params = c.params<DepthShuffleParams>();
  if (params.block_size < 2) return c.fail("block_size is {}, not 2 or more", {params.block_size});
  FORGE_TRY(c.require_rank(c.input(0), 4, "the input"));
  const int depth_axis = params.channels_first != 0 ? 1 : 3;
  Shape result = c.input(0).shape;
  for (int axis = 1; axis < 4; ++axis) {
    const bool is_depth = axis == depth_axis;
    const Dim factor = dim_product(params.block_size, is_depth ? params.block_size : 1);
    if (is_depth == kToSpace) {
      FORGE_TRY(divide_dim(c, result[axis], factor, result[axis]));
    } else {
      result[axis] = dim_product(result[axis], factor);
    }
  }
  c.output(0).shape = result;
  return Status::ok;
}

// Depth is laid out as (row in the block, column in the block, channel).
Status depth_to_space(Context& c) {
  const auto params = c.params<DepthShuffleParams>();
  const Dim block = params.block_size;
  const Shape& in = c.input(0).shape;
  const Shape& out = c.output(0).shape;
  if (params.channels_first != 0) {
    return permute(c, {in[0], block, block, out[1], in[2], in[3]}, {0, 3, 4, 1, 5, 2});
  }
  return permute(c, {in[0], in[1], in[2], block, block, out[3]}, {0, 1, 3, 2, 4, 5});
}

Status space_to_depth(Context& c) {
  const auto params = c.params<DepthShuffleParams>();
  const Dim block = params.block_size;
  const Shape& in = c.input(0).shape;
  const Shape& out = c.output(0).shape;
  if (params.channels_first != 0) {
    return permute(c, {in[0], in[1], out[2], block, out[3], block}, {0, 3, 5, 1, 2, 4});
  }
  return permute(c, {in[0], out[1], block, out[2], block, in[3]}, {0, 1, 3, 2, 4, 5});
}

}  // namespace

// Transpose(x, perm)
Status transpose_shape(Context& c) {
  Shape order;
  FORGE_TRY(read_permutation(c, order));
  Shape result;
  for (const Dim axis : order) result.push(c.input(0).shape.dims[axis]);
  c.output(0).shape = result;
  return Status::ok;
}

Status depth_to_space_shape(Context& c) {
  return depth_shuffle_shape<true>(c);
}

Status space_to_depth_shape(Context& c) {
  return depth_shuffle_shape<false>(c);
}

FORGE_KERNEL(Transpose, (any), transpose)
FORGE_KERNEL(DepthToSpace, (any), depth_to_space)
FORGE_KERNEL(SpaceToDepth, (any), space_to_depth)

}  // namespace forge::rt
