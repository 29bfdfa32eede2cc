// Comparisons, logic and selection.

#include "runtime/kernels/common/elementwise.h"

namespace forge::rt {
namespace {

template <typename T>
bool equal(T a, T b) {
  if constexpr (kIsComplex<T>) {
    return a.re == b.re && a.im == b.im;
  } else {
    return a == b;
  }
}

template <typename T>
bool less(T a, T b) {
  return a < b;
}

template <typename T>
bool less_equal(T a, T b) {
  return a <= b;
}

template <typename T>
Status equal_or_false(Context& c) {
  Shape shape = c.input(0).shape;
  if (broadcast_into(shape, c.input(1).shape)) return broadcast<equal<T>>(c);
  *c.output(0).as<bool>() = false;
  return Status::ok;
}

bool both(bool a, bool b) {
  return a && b;
}

bool either(bool a, bool b) {
  return a || b;
}

bool opposite(bool x) {
  return !x;
}

template <typename T>
T pick(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

template <typename T>
Status select_rows(Context& c) {
  const Dim rows = c.input(0).count();
  const Dim length = c.output(0).count() / rows;
  if (length == 1 && c.input(0).rank() == c.output(0).rank()) return broadcast<pick<T>>(c);
  for (Dim row = 0; row < rows; ++row) {
    const T* chosen = c.input(c.input(0).as<bool>()[row] ? 1 : 2).as<T>();
    std::memmove(c.output(0).as<T>() + row * length, chosen + row * length, length * sizeof(T));
  }
  return Status::ok;
}

}  // namespace

// Operands that do not broadcast give a lone false.
Status equal_or_false_shape(Context& c) {
  Shape shape = c.input(0).shape;
  c.output(0).shape = broadcast_into(shape, c.input(1).shape) ? shape : Shape();
  return Status::ok;
}

// Select's condition is a scalar, has an element for each row, or has the values' shape.
Status select_shape(Context& c) {
  const Shape& condition = c.input(0).shape;
  const Shape& shape = c.input(1).shape;
  if (!may_equal(shape, c.input(2).shape)) {
    return c.fail("the two values' shapes differ: {} and {}", {shape, c.input(2).shape});
  }
  const bool by_row = condition.rank == 1 && shape.rank > 0 && may_equal(condition[0], shape[0]);
  if (condition.rank != 0 && !by_row && !may_equal(condition, shape)) {
    return c.fail("a condition of shape {} cannot select from shape {}", {condition, shape});
  }
  c.output(0).shape = shape;
  return Status::ok;
}

FORGE_KERNEL(Equal, (f32, f64, i32, i64, u64, boolean, c64), broadcast<equal<T>>)
FORGE_KERNEL(EqualOrFalse, (f32, f64, i32, i64, u64, boolean, c64), equal_or_false<T>)
FORGE_KERNEL(Less, (f32, f64, i32, i64, u64), broadcast<less<T>>)
FORGE_KERNEL(LessEqual, (f32, f64, i32, i64, u64), broadcast<less_equal<T>>)
FORGE_KERNEL(LogicalAnd, (boolean), broadcast<both>)
FORGE_KERNEL(LogicalOr, (boolean), broadcast<either>)
FORGE_KERNEL(LogicalNot, (boolean), unary<opposite>)
FORGE_KERNEL(Select, (b1, b2, b4, b8), select_rows<T>)
FORGE_KERNEL(SelectV2, (b1, b2, b4, b8), broadcast<pick<T>>)

}  // namespace forge::rt
