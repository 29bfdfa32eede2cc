// Kernels that read or write a box inside a tensor.
#include "runtime/kernel.h"
#include "runtime/kernels/common/in_place.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

// What a slice takes from each axis of its input.
struct Box {
  Shape sizes;
  Dim begins[kMaxRank] = {};
  Dim steps[kMaxRank] = {};
  Shape result;  // the sizes, with new axes and without those that were indexed away
  int result_axes[kMaxRank] = {};

  void add(Dim begin, Dim size, Dim step = 1) {
    // The step of a lone element, or the start of none, may be large enough to overflow an offset.
    begins[sizes.rank] = size == 0 ? 0 : begin;
    steps[sizes.rank] = size <= 1 ? 1 : step;
    sizes.push(size);
  }
  void keep(Dim begin, Dim size, Dim step = 1) {
    result_axes[sizes.rank] = result.rank;
    add(begin, size, step);
    result.push(size);
  }
};

// Slice(x, begin, size), where a size of -1 reaches to the end.
Status slice_box(Context& c, Box& box) {
  const Shape& input = c.input(0).shape;
  FORGE_TRY(require_shape(c, c.input(1), {input.rank}, "begin"));
  FORGE_TRY(require_shape(c, c.input(2), {input.rank}, "size"));
  for (int axis = 0; axis < input.rank; ++axis) {
    const Dim dim = input[axis];
    const Dim begin = c.input(1).index(axis);
    const Dim size = c.input(2).index(axis);
    const bool inside = begin >= 0 && (!is_known(dim) || begin <= dim);
    const Dim rest = begin == 0 ? dim : inside && is_known(dim) ? dim - begin : kFreeDim;
    if (!inside || (is_known(size) && (size < -1 || (is_known(rest) && size > rest)))) {
      return c.fail("cannot take {} elements from {} on, along axis {} of {}",
                    {size, begin, axis, input});
    }
    box.keep(begin, size == -1 ? rest : size);
  }
  return Status::ok;
}

// One entry of a strided slice, with Python's meaning.
struct Range {
  Dim begin;
  Dim end;
  Dim step;
  bool open_begin;
  bool open_end;
};

void keep_range(Box& box, Dim dim, const Range& range) {
  if (!is_known(dim)) {
    const bool from_edge = range.open_begin || (range.begin == 0 && range.step == 1);
    const bool whole = from_edge && range.open_end && (range.step == 1 || range.step == -1);
    return box.keep(0, whole ? dim : kFreeDim);
  }
  const bool forward = range.step > 0;
  const Dim lowest = forward ? 0 : -1;
  const Dim highest = forward ? dim : dim - 1;
  const auto place = [&](Dim index) {
    if (index < 0) index += dim;
    return index < lowest ? lowest : index > highest ? highest : index;
  };
  const Dim begin = range.open_begin ? (forward ? lowest : highest) : place(range.begin);
  const Dim end = range.open_end ? (forward ? highest : lowest) : place(range.end);
  const bool empty = forward ? end <= begin : end >= begin;
  box.keep(begin, empty ? 0 : (end - begin - (forward ? 1 : -1)) / range.step + 1, range.step);
}

Status take_index(Context& c, Box& box, Dim dim, const Range& range) {
  if (range.step < 0) return c.fail("a single index needs a positive stride");
  if (is_known(dim) && (range.begin < -dim || range.begin >= dim)) {
    return c.fail("index {} is outside axis {} of {}",
                  {range.begin, box.sizes.rank, c.input(0).shape});
  }
  box.add(range.begin < 0 && is_known(dim) ? range.begin + dim : range.begin, 1);
  return Status::ok;
}

// StridedSlice(x, begin, end, strides)
Status strided_box(Context& c, Box& box) {
  const auto masks = c.params<StridedSliceParams>();
  const Shape& input = c.input(0).shape;
  FORGE_TRY(c.require_rank(c.input(1), 1, "begin"));
  FORGE_TRY(require_shape(c, c.input(2), c.input(1).shape, "end"));
  FORGE_TRY(require_shape(c, c.input(3), c.input(1).shape, "strides"));
  const Dim entries = c.input(1).count();
  if (entries >= 32) return c.fail("a slice has at most 31 entries, not {}", {entries});
  const auto ellipses = static_cast<uint32_t>(masks.ellipsis_mask);
  if ((ellipses & (ellipses - 1)) != 0) return c.fail("a slice has at most one ellipsis");

  const auto has = [](int32_t mask, int entry) { return ((mask >> entry) & 1) != 0; };
  const auto keep_whole_axes = [&](int until) {
    while (box.sizes.rank < until) box.keep(0, input[box.sizes.rank]);
  };
  for (int i = 0; i < entries; ++i) {
    if (has(masks.ellipsis_mask, i)) {
      int later_axes = 0;
      for (int j = i + 1; j < entries; ++j) later_axes += has(masks.new_axis_mask, j) ? 0 : 1;
      keep_whole_axes(input.rank - later_axes);
      continue;
    }
    if (has(masks.new_axis_mask, i)) {
      box.result.push(1);
      continue;
    }
    if (box.sizes.rank == input.rank) return c.fail("too many indices for shape {}", {input});
    const Range range{c.input(1).index(i), c.input(2).index(i), c.input(3).index(i),
                      has(masks.begin_mask, i), has(masks.end_mask, i)};
    if (range.step == 0) return c.fail("stride {} is zero", {i});
    if (has(masks.shrink_axis_mask, i)) {
      FORGE_TRY(take_index(c, box, input[box.sizes.rank], range));
    } else {
      keep_range(box, input[box.sizes.rank], range);
    }
  }
  keep_whole_axes(input.rank);
  return Status::ok;
}

using FindBox = Status (*)(Context&, Box&);

template <FindBox find_box>
Status set_slice_shape(Context& c) {
  Box box;
  FORGE_TRY(find_box(c, box));
  c.output(0).shape = box.result;
  return Status::ok;
}

template <FindBox find_box>
Status slice(Context& c) {
  Box box;
  FORGE_TRY(find_box(c, box));
  const Shape strides = strides_of(c.input(0).shape);
  StridedCopy copy(c.input(0), c.output(0));
  for (int axis = 0; axis < strides.rank; ++axis) {
    copy.add_axis(box.sizes[axis], box.steps[axis] * strides[axis]);
    copy.skip(box.begins[axis] * strides[axis], 0);
  }
  copy.run(c);
  return Status::ok;
}

// The strides with which a value, broadcast to `shape`, is read.
Status broadcast_strides(Context& c, const Shape& value, const Shape& shape, Shape& strides) {
  const Shape dense = strides_of(value);
  strides = Shape();
  for (int axis = 0; axis < value.rank; ++axis) {
    if (value[axis] == 1) continue;
    const int target = axis + shape.rank - value.rank;
    if (target < 0 || value[axis] != shape[target]) {
      return c.fail("cannot write a value of shape {} to a slice of shape {}", {value, shape});
    }
    strides[target] = dense[axis];
  }
  return Status::ok;
}

// StridedSliceUpdate(x, begin, end, strides, value)
Status update(Context& c) {
  Box box;
  FORGE_TRY(strided_box(c, box));
  if (box.result.too_many_dims) return c.fail("the slice has over {} dimensions", {kMaxRank});
  Shape from_strides;
  FORGE_TRY(broadcast_strides(c, c.input(4).shape, box.result, from_strides));
  start_from_input(c);
  const Shape to_strides = strides_of(c.output(0).shape);
  StridedCopy copy(c.input(4), c.output(0));
  for (int axis = 0; axis < to_strides.rank; ++axis) {
    const Dim from_stride = box.sizes[axis] > 1 ? from_strides[box.result_axes[axis]] : 0;
    copy.add_axis(box.sizes[axis], from_stride, box.steps[axis] * to_strides[axis]);
    copy.skip(0, box.begins[axis] * to_strides[axis]);
  }
  copy.run(c);
  return Status::ok;
}

}  // namespace

Status slice_shape(Context& c) {
  return set_slice_shape<slice_box>(c);
}

Status strided_slice_shape(Context& c) {
  return set_slice_shape<strided_box>(c);
}

FORGE_KERNEL(Slice, (any), slice<slice_box>)
FORGE_KERNEL(StridedSlice, (any), slice<strided_box>)
FORGE_KERNEL(StridedSliceUpdate, (any), update, overwrites(0))

}  // namespace forge::rt
