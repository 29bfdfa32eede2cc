// Kernels that reorder elements along axes and keep the shape.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

// Input 1 lists the axes, or else has a bool for each.
Status reversed_axes(Context& c, bool* reversed) {
  const int rank = c.input(0).rank();
  const Tensor& axes = c.input(1);
  if (axes.dtype == DType::boolean) {
    FORGE_TRY(require_shape(c, axes, {rank}, "dims"));
    for (int axis = 0; axis < rank; ++axis) reversed[axis] = axes.as<bool>()[axis];
    return Status::ok;
  }
  if (axes.dtype != DType::i32 && axes.dtype != DType::i64) return c.malformed();
  for (Dim i = 0; i < axes.count() && rank > 0; ++i) {
    int axis = 0;
    FORGE_TRY(c.resolve_axis(axes.index(i), rank, axis));
    if (reversed[axis]) return c.fail("axis {} is named twice", {axis});
    reversed[axis] = true;
  }
  return Status::ok;
}

// Reverse(x, axes)
Status reverse(Context& c) {
  bool reversed[kMaxRank] = {};
  FORGE_TRY(reversed_axes(c, reversed));
  const Shape& shape = c.input(0).shape;
  const Shape strides = strides_of(shape);
  StridedCopy copy(c.input(0), c.output(0));
  for (int axis = 0; axis < shape.rank; ++axis) {
    copy.add_axis(shape[axis], reversed[axis] ? -strides[axis] : strides[axis]);
    if (reversed[axis]) copy.skip((shape[axis] - 1) * strides[axis], 0);
  }
  copy.run(c);
  return Status::ok;
}

Status sequence_axes(Context& c, int& sequence_axis, int& batch_axis) {
  const auto params = c.params<ReverseSequenceParams>();
  const Shape& shape = c.input(0).shape;
  FORGE_TRY(c.resolve_axis(params.sequence_axis, shape.rank, sequence_axis));
  FORGE_TRY(c.resolve_axis(params.batch_axis, shape.rank, batch_axis));
  if (sequence_axis == batch_axis) return c.fail("seq_dim and batch_dim are both {}", {batch_axis});
  return require_shape(c, c.input(1), {shape[batch_axis]}, "seq_lengths");
}

// ReverseSequence(x, lengths)
Status reverse_sequence(Context& c) {
  int sequence_axis = 0;
  int batch_axis = 0;
  FORGE_TRY(sequence_axes(c, sequence_axis, batch_axis));
  const Shape& shape = c.input(0).shape;
  const Shape strides = strides_of(shape);
  copy_all(c.input(0), c.output(0));
  for (Dim item = 0; item < shape[batch_axis]; ++item) {
    const Dim length = c.input(1).index(item);
    if (length < 0 || length > shape[sequence_axis]) {
      return c.fail("length {} is {}, which is not in [0, {}]",
                    {item, length, shape[sequence_axis]});
    }
    StridedCopy copy(c.input(0), c.output(0));
    for (int axis = 0; axis < shape.rank; ++axis) {
      if (axis == sequence_axis) {
        copy.add_axis(length, -strides[axis], strides[axis]);
      } else if (axis != batch_axis) {
        copy.add_axis(shape[axis], strides[axis], strides[axis]);
      }
    }
    const Dim start = item * strides[batch_axis];
    copy.skip(start + (length - 1) * strides[sequence_axis], start);
    copy.run(c);
  }
  return Status::ok;
}

// For each axis, the sum of its shifts, in [0, size).
Status total_shifts(Context& c, Dim* shifts) {
  const Shape& shape = c.input(0).shape;
  FORGE_TRY(require_shape(c, c.input(1), c.input(2).shape, "shift"));
  for (Dim i = 0; i < c.input(2).count(); ++i) {
    int axis = 0;
    FORGE_TRY(c.resolve_axis(c.input(2).index(i), shape.rank, axis));
    const Dim size = shape[axis];
    const auto shift = static_cast<Dim>(c.input(1).as<i64>()[i] % size);
    const Dim forward = shift < 0 ? shift + size : shift;
    shifts[axis] += forward >= size - shifts[axis] ? forward - size : forward;
  }
  return Status::ok;
}

// Roll(x, int64 shifts, axes). Each axis parts into what moves up and what wraps around, and bit i
// of `corner` picks one of the two for axis i.
Status roll(Context& c) {
  Dim shifts[kMaxRank] = {};
  FORGE_TRY(total_shifts(c, shifts));
  const Shape& shape = c.input(0).shape;
  const Shape strides = strides_of(shape);
  for (int corner = 0; corner < 1 << shape.rank; ++corner) {
    StridedCopy copy(c.input(0), c.output(0));
    for (int axis = 0; axis < shape.rank; ++axis) {
      const bool wraps = ((corner >> axis) & 1) != 0;
      const Dim moved = shape[axis] - shifts[axis];
      copy.add_axis(wraps ? shifts[axis] : moved, strides[axis], strides[axis]);
      copy.skip(wraps ? moved * strides[axis] : 0, wraps ? 0 : shifts[axis] * strides[axis]);
    }
    copy.run(c);
  }
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(Reverse, (any), reverse)
FORGE_KERNEL(ReverseSequence, (any), reverse_sequence)
FORGE_KERNEL(Roll, (any), roll)

}  // namespace forge::rt
