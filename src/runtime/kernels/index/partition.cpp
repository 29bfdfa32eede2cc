// Kernels that deal slices out to several tensors, or collect them again.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"

namespace forge::rt {
namespace {

// The shape of a list of the slices of `data`, of which `indices` has a number for each. The
// list's length is left at 0.
Status list_shape(Context& c, const Tensor& data, const Tensor& indices, Shape& list) {
  bool fits = data.rank() >= indices.rank();
  for (int axis = 0; fits && axis < indices.rank(); ++axis) {
    fits = data.shape[axis] == indices.shape[axis];
  }
  if (!fits) return c.fail("shape {} does not start with {}", {data.shape, indices.shape});
  list = {0};
  list.append(data.shape, indices.rank(), data.rank());
  return Status::ok;
}

size_t item_bytes(const Tensor& list) {
  return list.shape.count(1, list.rank()) * element_size(list.dtype);
}

// DynamicPartition(data, partitions)
Status partition(Context& c) {
  const Tensor& partitions = c.input(1);
  const Dim count = partitions.count();
  Shape list;
  FORGE_TRY(list_shape(c, c.input(0), partitions, list));
  Dim* lengths = nullptr;
  FORGE_TRY(c.temporary(c.output_count(), lengths));
  for (int part = 0; part < c.output_count(); ++part) lengths[part] = 0;
  for (Dim i = 0; i < count; ++i) {
    FORGE_TRY(check_index(c, partitions.index(i), c.output_count()));
    ++lengths[partitions.index(i)];
  }
  for (int part = 0; part < c.output_count(); ++part) {
    list[0] = lengths[part];
    FORGE_TRY(c.allocate_output(part, list));
  }
  const size_t bytes = item_bytes(c.output(0));
  for (Dim i = count - 1; i >= 0; --i) {
    const auto part = static_cast<int>(partitions.index(i));
    copy_row(c.input(0), i, c.output(part), --lengths[part], bytes);
  }
  return Status::ok;
}

// DynamicStitch(indices..., data...). The last slice for a place wins, and one with none is zero.
Status stitch(Context& c) {
  const int parts = c.input_count() / 2;
  Shape first_list;
  Dim length = 0;
  for (int part = 0; part < parts; ++part) {
    const Tensor& indices = c.input(part);
    Shape list;
    FORGE_TRY(list_shape(c, c.input(parts + part), indices, list));
    if (part == 0) first_list = list;
    if (list != first_list)
      return c.fail("the slices of data {} and data 0 differ in shape", {part});
    for (Dim i = 0, count = indices.count(); i < count; ++i) {
      FORGE_TRY(check_index(c, indices.index(i), kMaxDim));
      if (indices.index(i) >= length) length = indices.index(i) + 1;
    }
  }
  first_list[0] = length;
  FORGE_TRY(c.allocate_output(0, first_list));
  fill_zeros(c.output(0));
  const size_t bytes = item_bytes(c.output(0));
  for (int part = 0; part < parts; ++part) {
    for (Dim i = 0, count = c.input(part).count(); i < count; ++i) {
      copy_row(c.input(parts + part), i, c.output(0), c.input(part).index(i), bytes);
    }
  }
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(DynamicPartition, (any), partition)
FORGE_KERNEL(DynamicStitch, (any), stitch)

}  // namespace forge::rt
