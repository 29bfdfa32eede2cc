#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"

namespace forge::rt {
namespace {

template <typename T>
Status cross(Context& c) {
  for (Dim first = 0, count = c.output(0).count(); first < count; first += 3) {
    const T* a = c.input(0).as<T>() + first;
    const T* b = c.input(1).as<T>() + first;
    for (int i = 0; i < 3; ++i) {
      const int j = (i + 1) % 3;
      const int k = (i + 2) % 3;
      c.output(0).as<T>()[first + i] = subtract(multiply(a[j], b[k]), multiply(a[k], b[j]));
    }
  }
  return Status::ok;
}

}  // namespace

Status cross_shape(Context& c) {
  const Shape& shape = c.input(0).shape;
  if (shape.rank == 0 || !may_equal(shape.back(), 3)) {
    return c.fail("the last axis must have 3 elements, but the shape is {}", {shape});
  }
  FORGE_TRY(require_shape(c, c.input(1), shape, "the second operand"));
  return same_shape(c);
}

FORGE_KERNEL(Cross, (f32, f64, i32, i64, u64), cross<T>)

}  // namespace forge::rt
