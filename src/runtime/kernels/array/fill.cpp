// Kernels that repeat a value or a tensor.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"

namespace forge::rt {
namespace {

Status fill(Context& c) {
  fill_elements(c.output(0), 0, c.output(0).count(), c.input(1));
  return Status::ok;
}

Status zeros(Context& c) {
  fill_zeros(c.output(0));
  return Status::ok;
}

// Repeats each axis of input 0 until it is as long as the output's. Broadcasting is such a tiling.
Status tile(Context& c) {
  const Shape& input = c.input(0).shape;
  const Shape& output = c.output(0).shape;
  if (input.count() == 1) {
    fill_elements(c.output(0), 0, output.count(), c.input(0));
    return Status::ok;
  }
  const int added = output.rank - input.rank;
  const Shape strides = strides_of(input);
  StridedCopy copy(c.input(0), c.output(0));
  copy.add_axis(output.count(0, added), 0);
  for (int axis = 0; axis < input.rank; ++axis) {
    copy.add_axis(output[added + axis] / input[axis], 0);
    copy.add_axis(input[axis], strides[axis]);
  }
  copy.run(c);
  return Status::ok;
}

}  // namespace

// Fill(dims, value)
Status fill_shape(Context& c) {
  FORGE_TRY(require_single(c, c.input(1), "the value"));
  return c.read_shape(c.input(0), c.output(0).shape);
}

// BroadcastTo(x, shape)
Status broadcast_to_shape(Context& c) {
  const Shape& input = c.input(0).shape;
  Shape result;
  FORGE_TRY(c.read_shape(c.input(1), result));
  const int added = result.rank - input.rank;
  bool fits = added >= 0;
  for (int axis = 0; fits && axis < input.rank; ++axis) {
    fits = input[axis] == 1 || may_equal(input[axis], result[added + axis]);
  }
  if (!fits) return c.fail("cannot broadcast {} to {}", {input, result});
  c.output(0).shape = result;
  return Status::ok;
}

// Tile(x, multiples)
Status tile_shape(Context& c) {
  Shape result = c.input(0).shape;
  FORGE_TRY(require_shape(c, c.input(1), {result.rank}, "multiples"));
  Shape multiples;
  FORGE_TRY(c.read_shape(c.input(1), multiples));
  for (int axis = 0; axis < result.rank; ++axis) {
    if (multiples[axis] == 1) continue;
    result[axis] = result[axis] == 1 ? multiples[axis] : dim_product(result[axis], multiples[axis]);
  }
  c.output(0).shape = result;
  return Status::ok;
}

FORGE_KERNEL(Fill, (any), fill)
FORGE_KERNEL(ZerosLike, (any), zeros)
FORGE_KERNEL(BroadcastTo, (any), tile)
FORGE_KERNEL(Tile, (any), tile)

}  // namespace forge::rt
