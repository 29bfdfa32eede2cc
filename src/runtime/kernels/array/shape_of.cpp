// Kernels that tell a tensor's shape.
#include "runtime/kernel.h"

namespace forge::rt {
namespace {

Status write_size(Context& c, Dim at, Dim size) {
  Tensor& out = c.output(0);
  out.set_index(at, size);
  if (out.index(at) == size) return Status::ok;
  return c.fail("the size {} does not fit in {}", {size, out.dtype});
}

Status dims(Context& c) {
  const Shape& shape = c.input(0).shape;
  for (int axis = 0; axis < shape.rank; ++axis) FORGE_TRY(write_size(c, axis, shape[axis]));
  return Status::ok;
}

Status size(Context& c) {
  return write_size(c, 0, c.input(0).count());
}

Status rank(Context& c) {
  return write_size(c, 0, c.input(0).rank());
}

}  // namespace

Status shape_of_shape(Context& c) {
  c.output(0).shape = {c.input(0).rank()};
  return Status::ok;
}

FORGE_KERNEL(Shape, (any), dims)
FORGE_KERNEL(Size, (any), size)
FORGE_KERNEL(Rank, (any), rank)

}  // namespace forge::rt
