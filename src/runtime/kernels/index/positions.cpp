// Kernels that turn values into positions, or positions into values.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

// The coordinates of the true elements, in order.
Status where(Context& c) {
  const Shape& shape = c.input(0).shape;
  const bool* mask = c.input(0).as<bool>();
  const Dim count = shape.count();
  Dim found = 0;
  for (Dim i = 0; i < count; ++i) found += mask[i] ? 1 : 0;
  FORGE_TRY(c.allocate_output(0, {found, shape.rank}));
  i64* out = c.output(0).as<i64>();
  for (Dim i = 0; i < count && shape.rank > 0; ++i) {
    if (!mask[i]) continue;
    Dim rest = i;
    for (int axis = shape.rank - 1; axis > 0; --axis) {
      out[axis] = rest % shape[axis];
      rest /= shape[axis];
    }
    out[0] = rest;
    out += shape.rank;
  }
  return Status::ok;
}

Status one_hot_axis(Context& c, int& axis) {
  return c.resolve_axis(c.params<NewAxisParams>().axis, c.input(0).rank() + 1, axis);
}

// An index out of range turns nothing on.
Status one_hot(Context& c) {
  int axis = 0;
  FORGE_TRY(one_hot_axis(c, axis));
  const Tensor& indices = c.input(0);
  Tensor& out = c.output(0);
  fill_elements(out, 0, out.count(), c.input(3));
  const Dim depth = out.shape[axis];
  const Dim inner = indices.shape.count(axis, indices.rank());
  const size_t element_bytes = element_size(out.dtype);
  for (Dim i = 0, count = indices.count(); i < count; ++i) {
    const Dim index = indices.index(i);
    if (index < 0 || index >= depth) continue;
    copy_row(c.input(2), 0, out, (i / inner * depth + index) * inner + i % inner, element_bytes);
  }
  return Status::ok;
}

template <typename T, bool kUpper>
Status bound(Context& c) {
  const Dim length = c.input(0).shape[1];
  const Tensor& values = c.input(1);
  for (Dim i = 0, count = values.count(); i < count; ++i) {
    const T* row = c.input(0).as<T>() + i / values.shape[1] * length;
    const T value = values.as<T>()[i];
    Dim low = 0;
    for (Dim high = length; low < high;) {
      const Dim middle = low + (high - low) / 2;
      if (kUpper ? !(value < row[middle]) : row[middle] < value) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    c.output(0).set_index(i, low);
  }
  return Status::ok;
}

}  // namespace

// OneHot(indices, depth, on, off)
Status one_hot_shape(Context& c) {
  int axis = 0;
  Dim depth = 0;
  FORGE_TRY(one_hot_axis(c, axis));
  FORGE_TRY(read_size(c, c.input(1), "depth", depth));
  FORGE_TRY(require_single(c, c.input(2), "on_value"));
  FORGE_TRY(require_single(c, c.input(3), "off_value"));
  c.output(0).shape = with_dim(c.input(0).shape, axis, depth);
  return Status::ok;
}

// LowerBound and UpperBound(sorted rows, values)
Status bound_shape(Context& c) {
  FORGE_TRY(c.require_rank(c.input(0), 2, "sorted_inputs"));
  FORGE_TRY(c.require_rank(c.input(1), 2, "values"));
  c.output(0).shape = c.input(1).shape;
  return require_shape(c, c.input(1), {c.input(0).shape[0], c.input(1).shape[1]}, "values");
}

FORGE_KERNEL(Where, (boolean), where)
FORGE_KERNEL(OneHot, (any), one_hot)
FORGE_KERNEL(LowerBound, (f32, f64, i32, i64, u64), bound<T, false>)
FORGE_KERNEL(UpperBound, (f32, f64, i32, i64, u64), bound<T, true>)

}  // namespace forge::rt
