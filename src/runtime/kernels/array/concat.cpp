// Kernels that join tensors along an axis, or part one.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

// Writes the whole in one pass from start to end, so that a thread takes the same rows of each part
// as it did when it computed them.
void join_by_rows(Context& c, int part_count, Dim rows) {
  Tensor& whole = c.output(0);
  const size_t whole_width = whole.bytes / rows;
  c.parallel_for(rows, static_cast<Dim>(whole_width), [&](Dim begin, Dim end, int) {
    // A few rows at a time, which stay in the cache while each part adds its columns.
    constexpr Dim kRowsAtOnce = 8;
    for (Dim first = begin; first < end; first += kRowsAtOnce) {
      const Dim last = first + kRowsAtOnce < end ? first + kRowsAtOnce : end;
      char* columns = whole.as<char>();
      for (int i = 0; i < part_count; ++i) {
        const char* part = c.input(i).as<char>();
        const size_t width = c.input(i).bytes / rows;
        for (Dim row = first; row < last && width != 0; ++row) {
          std::memcpy(columns + row * whole_width, part + row * width, width);
        }
        columns += width;
      }
    }
  });
}

// The whole and its parts agree before `axis`, so each is a matrix with the same number of rows,
// and the parts lie side by side.
Status join(Context& c, int part_count, int axis) {
  Tensor& whole = c.output(0);
  const Dim rows = whole.shape.count(0, axis);
  const Dim whole_width = whole.count() / rows;
  constexpr Dim kMinMemcpyElements = 16;  // elements in a row of a part, on average
  if (rows > 1 && whole_width / part_count >= kMinMemcpyElements) {
    join_by_rows(c, part_count, rows);
    return Status::ok;
  }
  Dim column = 0;
  for (int i = 0; i < part_count; ++i) {
    const Dim width = c.input(i).count() / rows;
    StridedCopy copy(c.input(i), whole);
    copy.add_axis(rows, width, whole_width);
    copy.add_axis(width, 1, 1);
    copy.skip(0, column);
    if (c.input(i).data != whole.as<char>() + column * element_size(whole.dtype)) copy.run(c);
    column += width;
  }
  return Status::ok;
}

Status part(Context& c, int axis) {
  const Tensor& whole = c.input(0);
  const Dim rows = whole.shape.count(0, axis);
  const Dim whole_width = whole.count() / rows;
  Dim column = 0;
  for (int i = 0; i < c.output_count(); ++i) {
    const Dim width = c.output(i).count() / rows;
    StridedCopy copy(whole, c.output(i));
    copy.add_axis(rows, whole_width);
    copy.add_axis(width, 1);
    copy.skip(column, 0);
    copy.run(c);
    column += width;
  }
  return Status::ok;
}

// The shape that the first `count` inputs share, with their sizes along `summed_axis` added up.
Status common_shape(Context& c, int count, int summed_axis, Shape& result) {
  result = c.input(0).shape;
  for (int i = 1; i < count; ++i) {
    const Shape& shape = c.input(i).shape;
    bool fits = shape.rank == result.rank;
    for (int axis = 0; fits && axis < shape.rank; ++axis) {
      fits = axis == summed_axis || may_equal(result[axis], shape[axis]);
      result[axis] = axis == summed_axis ? dim_sum(result[axis], shape[axis])
                                         : better_known(result[axis], shape[axis]);
    }
    if (!fits) {
      return c.fail("input {} has shape {}, which is incompatible with input 0's {}",
                    {i, shape, c.input(0).shape});
    }
  }
  return Status::ok;
}

// Concat, Split and SplitV take the axis last.
Status last_input_as_axis(Context& c, int& axis) {
  return read_axis(c, c.input(c.input_count() - 1), c.input(0).rank(), axis);
}

Status concat(Context& c) {
  int axis = 0;
  FORGE_TRY(last_input_as_axis(c, axis));
  return join(c, c.input_count() - 1, axis);
}

Status packed_axis(Context& c, int rank, int& axis) {
  return c.resolve_axis(c.params<NewAxisParams>().axis, rank, axis);
}

Status pack(Context& c) {
  int axis = 0;
  FORGE_TRY(packed_axis(c, c.output(0).rank(), axis));
  return join(c, c.input_count(), axis);
}

Status unpack(Context& c) {
  int axis = 0;
  FORGE_TRY(packed_axis(c, c.input(0).rank(), axis));
  return part(c, axis);
}

Status split(Context& c) {
  int axis = 0;
  FORGE_TRY(last_input_as_axis(c, axis));
  return part(c, axis);
}

}  // namespace

// Concat(values..., axis)
Status concat_shape(Context& c) {
  int axis = 0;
  FORGE_TRY(last_input_as_axis(c, axis));
  return common_shape(c, c.input_count() - 1, axis, c.output(0).shape);
}

Status pack_shape(Context& c) {
  Shape item;
  FORGE_TRY(common_shape(c, c.input_count(), -1, item));
  int axis = 0;
  FORGE_TRY(packed_axis(c, item.rank + 1, axis));
  c.output(0).shape = with_dim(item, axis, c.input_count());
  return Status::ok;
}

Status unpack_shape(Context& c) {
  const Shape& input = c.input(0).shape;
  int axis = 0;
  FORGE_TRY(packed_axis(c, input.rank, axis));
  if (!may_equal(input[axis], c.output_count())) {
    return c.fail("cannot unpack axis {} of {} into {} tensors", {axis, input, c.output_count()});
  }
  Shape item;
  item.append(input, 0, axis);
  item.append(input, axis + 1, input.rank);
  for (int i = 0; i < c.output_count(); ++i) c.output(i).shape = item;
  return Status::ok;
}

// Split(x, axis)
Status split_shape(Context& c) {
  int axis = 0;
  FORGE_TRY(last_input_as_axis(c, axis));
  Shape item = c.input(0).shape;
  FORGE_TRY(divide_dim(c, item[axis], c.output_count(), item[axis]));
  for (int i = 0; i < c.output_count(); ++i) c.output(i).shape = item;
  return Status::ok;
}

// SplitV(x, sizes, axis), where one size may be -1 for all that remains.
Status split_sizes_shape(Context& c) {
  const Shape& input = c.input(0).shape;
  int axis = 0;
  FORGE_TRY(last_input_as_axis(c, axis));
  FORGE_TRY(require_shape(c, c.input(1), {c.output_count()}, "the sizes"));
  int remainder = -1;
  Dim total = 0;
  for (int i = 0; i < c.output_count(); ++i) {
    const Dim size = c.input(1).index(i);
    if (size == -1 && remainder < 0) {
      remainder = i;
    } else if (size < 0) {
      return c.fail("size {} is {}: one size may be -1, and no other negative", {i, size});
    } else {
      total = dim_sum(total, size);
    }
    c.output(i).shape = input;
    c.output(i).shape[axis] = size;
  }
  const bool known = is_known(input[axis]);
  if (known && (remainder < 0 ? total != input[axis] : total > input[axis])) {
    return c.fail("the sizes add up to {}, but axis {} of {} is split", {total, axis, input});
  }
  if (remainder >= 0) c.output(remainder).shape[axis] = known ? input[axis] - total : kFreeDim;
  return Status::ok;
}

FORGE_KERNEL(Concat, (any), concat)
FORGE_KERNEL(GrowCache, (any), concat)
FORGE_KERNEL(Pack, (any), pack)
FORGE_KERNEL(Unpack, (any), unpack)
FORGE_KERNEL(Split, (any), split)
FORGE_KERNEL(SplitV, (any), split)

}  // namespace forge::rt
