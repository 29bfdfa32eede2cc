// Kernels that put a border around a tensor. Input 1 holds a (before, after) pair for each axis.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

Dim before(const Context& c, int axis) {
  return c.input(1).index(2 * axis);
}

Dim after(const Context& c, int axis) {
  return c.input(1).index(2 * axis + 1);
}

Status padded_shape(Context& c) {
  Shape result = c.input(0).shape;
  FORGE_TRY(require_shape(c, c.input(1), {result.rank, 2}, "the paddings"));
  for (int axis = 0; axis < result.rank; ++axis) {
    const auto is_negative = [](Dim padding) { return is_known(padding) && padding < 0; };
    if (is_negative(before(c, axis)) || is_negative(after(c, axis))) {
      return c.fail("the paddings of axis {} are {} and {}, but none may be negative",
                    {axis, before(c, axis), after(c, axis)});
    }
    const Dim added = dim_sum(before(c, axis), after(c, axis));
    if (added != 0) result[axis] = dim_sum(result[axis], added);
  }
  c.output(0).shape = result;
  return Status::ok;
}

void copy_interior(Context& c) {
  const Shape& input = c.input(0).shape;
  const Shape from_strides = strides_of(input);
  const Shape to_strides = strides_of(c.output(0).shape);
  StridedCopy copy(c.input(0), c.output(0));
  for (int axis = 0; axis < input.rank; ++axis) {
    copy.add_axis(input[axis], from_strides[axis], to_strides[axis]);
    copy.skip(0, before(c, axis) * to_strides[axis]);
  }
  copy.run(c);
}

Status pad(Context& c) {
  Tensor& out = c.output(0);
  const Dim count = out.count();
  const Shape strides = strides_of(out.shape);
  for (int axis = 0; axis < out.rank(); ++axis) {
    const Dim head = before(c, axis) * strides[axis];
    const Dim tail = after(c, axis) * strides[axis];
    const Dim slab = out.shape[axis] * strides[axis];
    if (head + tail == 0) continue;
    // Thin borders, as on the channel axis, cost more one by one than filling everything does.
    if (slab < 256) {
      fill_elements(out, 0, count, c.input(2));
      break;
    }
    for (Dim first = 0; first < count; first += slab) {
      fill_elements(out, first, head, c.input(2));
      fill_elements(out, first + slab - tail, tail, c.input(2));
    }
  }
  copy_interior(c);
  return Status::ok;
}

// How far from the edge the first mirrored element lies.
Dim mirror_gap(const Context& c) {
  return c.params<MirrorPadParams>().repeats_edge != 0 ? 0 : 1;
}

// Within the output, copies `size` places along `axis` backwards from `from` to `to`. The borders
// of later axes are there already, and those of earlier ones are still to come.
void mirror(Context& c, int axis, Dim from, Dim to, Dim size) {
  Tensor& out = c.output(0);
  const Shape strides = strides_of(out.shape);
  StridedCopy copy(out, out);
  for (int outer = 0; outer < axis; ++outer) {
    copy.add_axis(c.input(0).shape[outer], strides[outer], strides[outer]);
    copy.skip(before(c, outer) * strides[outer], before(c, outer) * strides[outer]);
  }
  copy.add_axis(size, -strides[axis], strides[axis]);
  copy.add_axis(strides[axis], 1, 1);
  copy.skip(from * strides[axis], to * strides[axis]);
  copy.run(c);
}

Status mirror_pad(Context& c) {
  copy_interior(c);
  const Dim gap = mirror_gap(c);
  for (int axis = c.input(0).rank() - 1; axis >= 0; --axis) {
    const Dim first = before(c, axis);
    const Dim end = first + c.input(0).shape[axis];
    mirror(c, axis, first + gap + first - 1, 0, first);
    mirror(c, axis, end - 1 - gap, end, after(c, axis));
  }
  return Status::ok;
}

}  // namespace

// Pad(x, paddings, value)
Status pad_shape(Context& c) {
  FORGE_TRY(require_single(c, c.input(2), "the padding value"));
  return padded_shape(c);
}

// MirrorPad(x, paddings)
Status mirror_pad_shape(Context& c) {
  FORGE_TRY(padded_shape(c));
  const Shape& input = c.input(0).shape;
  for (int axis = 0; axis < input.rank; ++axis) {
    const Dim widest = before(c, axis) > after(c, axis) ? before(c, axis) : after(c, axis);
    if (is_known(input[axis]) && widest > 0 && widest > input[axis] - mirror_gap(c)) {
      return c.fail("axis {} of {} is too short to mirror {} elements", {axis, input, widest});
    }
  }
  return Status::ok;
}

FORGE_KERNEL(Pad, (any), pad)
FORGE_KERNEL(MirrorPad, (any), mirror_pad)

}  // namespace forge::rt
