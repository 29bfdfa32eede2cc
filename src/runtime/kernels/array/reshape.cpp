// Views: the same elements under another shape.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"

namespace forge::rt {
namespace {

// The size that -1 stands for, where `rest` holds the other sizes. As in TensorFlow, zeros on both
// sides cancel, so that an empty batch keeps its other dimensions.
Dim missing_size(const Shape& input, const Shape& rest) {
  Dim wanted = 1;
  for (const Dim dim : rest) wanted = dim == 0 ? wanted : dim_product(wanted, dim);
  const bool zeros_cancel = rest.count() == 0;
  Dim held = 1;
  for (const Dim dim : input) held = dim == 0 && zeros_cancel ? held : dim_product(held, dim);
  return held / wanted;
}

// As missing_size(), when some sizes are free. Those that both sides name cancel.
Dim missing_free_size(Shape input, Shape rest) {
  for (int i = 0; i < rest.rank; ++i) {
    for (int j = 0; j < input.rank && rest[i] < kFreeDim; ++j) {
      if (input[j] == rest[i]) input[j] = rest[i] = 1;
    }
  }
  if (!rest.is_known()) return kFreeDim;
  if (input.is_known()) return missing_size(input, rest);

  int axis = 0;
  while (is_known(input[axis])) ++axis;
  const Dim first_free = input[axis];
  input[axis] = 1;
  return input.count() == rest.count() && rest.count() != 0 ? first_free : kFreeDim;
}

}  // namespace

// Reshape(x, shape)
Status reshape_shape(Context& c) {
  const Shape& input = c.input(0).shape;
  const Tensor& sizes = c.input(1);
  if (sizes.rank() > 1) return c.require_rank(sizes, 1, "the new shape");
  if (sizes.count() > kMaxRank) {
    return c.fail("the new shape has {} dimensions, and the limit is {}",
                  {sizes.count(), kMaxRank});
  }
  Shape asked;
  Shape result;
  int missing = -1;
  for (int axis = 0; axis < sizes.count(); ++axis) asked.push(sizes.index(axis));
  for (const Dim size : asked) {
    if (size == -1 && missing < 0) {
      missing = result.rank;
    } else if (size < 0 && is_known(size)) {
      return c.fail("the new shape {} may have one -1, and no other negative size", {asked});
    }
    result.push(size == -1 ? 1 : size);
  }
  if (missing >= 0) {
    const bool known = !kInDriver || (input.is_known() && result.is_known());
    result[missing] = known ? missing_size(input, result) : missing_free_size(input, result);
  }
  if (!may_equal(input.count(), result.count())) {
    return c.fail("cannot reshape {} to {}", {input, asked});
  }
  c.output(0).shape = result;
  return Status::ok;
}

// ExpandDims(x, axis)
Status expand_dims_shape(Context& c) {
  const Shape& input = c.input(0).shape;
  int axis = 0;
  FORGE_TRY(read_axis(c, c.input(1), input.rank + 1, axis));
  c.output(0).shape = with_dim(input, axis, 1);
  return Status::ok;
}

// Squeeze(x, axes)
Status squeeze_shape(Context& c) {
  const Shape& input = c.input(0).shape;
  const Tensor& axes = c.input(1);
  bool dropped[kMaxRank] = {};
  for (Dim i = 0; i < axes.count(); ++i) {
    int axis = 0;
    FORGE_TRY(c.resolve_axis(axes.index(i), input.rank, axis));
    if (!may_equal(input[axis], 1)) {
      return c.fail("cannot squeeze axis {} of {}: its size is not 1", {axis, input});
    }
    dropped[axis] = true;
  }
  Shape result;
  for (int axis = 0; axis < input.rank; ++axis) {
    if (!dropped[axis]) result.push(input[axis]);
  }
  c.output(0).shape = result;
  return Status::ok;
}

// Apart from Squeeze, because here a free dimension leaves even the rank unknown.
Status squeeze_all_shape(Context& c) {
  Shape result;
  for (const Dim dim : c.input(0).shape) {
    if (dim != 1) result.push(dim);
  }
  c.output(0).shape = result;
  return Status::ok;
}

// EnsureShape(x, shape), where -1 allows any size.
Status ensure_shape(Context& c) {
  const Shape& input = c.input(0).shape;
  const Tensor& sizes = c.input(1);
  Shape wanted;
  for (Dim axis = 0; axis < sizes.count(); ++axis) wanted.push(sizes.index(axis));
  Shape result = input;
  bool fits = sizes.count() == input.rank;
  for (int axis = 0; fits && axis < input.rank; ++axis) {
    if (wanted[axis] < 0) continue;
    fits = may_equal(input[axis], wanted[axis]);
    result[axis] = wanted[axis];
  }
  if (!fits) return c.fail("the shape is {}, but the model requires {}", {input, wanted});
  c.output(0).shape = result;
  return Status::ok;
}

FORGE_KERNEL(Reshape, (any), nullptr)
FORGE_KERNEL(ExpandDims, (any), nullptr)
FORGE_KERNEL(Squeeze, (any), nullptr)
FORGE_KERNEL(SqueezeAll, (any), nullptr)
FORGE_KERNEL(EnsureShape, (any), nullptr)

}  // namespace forge::rt
