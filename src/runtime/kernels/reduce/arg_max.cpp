#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"

namespace forge::rt {
namespace {

// As in TensorFlow, the first of equal elements wins, and a NaN never does.
template <typename T, bool Largest>
Dim find_extreme(const T* in, Dim length, Dim stride) {
  T best = Largest ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
  Dim place = 0;
  for (Dim i = 0; i < length; ++i) {
    const T x = in[i * stride];
    if (Largest ? x > best : x < best) {
      best = x;
      place = i;
    }
  }
  return place;
}

template <typename T, bool Largest>
Status arg_extreme(Context& c) {
  int axis = 0;
  FORGE_TRY(read_axis(c, c.input(1), c.input(0).rank(), axis));
  const Tensor& in = c.input(0);
  Tensor& out = c.output(0);
  const Dim length = in.shape[axis];
  const Dim inner = in.shape.count(axis + 1, in.rank());
  c.parallel_for(out.count(), 8 * length, [&](Dim begin, Dim end, int) {
    for (Dim i = begin; i < end; ++i) {
      const T* first = in.as<T>() + i / inner * length * inner + i % inner;
      out.set_index(i, find_extreme<T, Largest>(first, length, inner));
    }
  });
  return Status::ok;
}

}  // namespace

Status arg_max_shape(Context& c) {
  int axis = 0;
  FORGE_TRY(read_axis(c, c.input(1), c.input(0).rank(), axis));
  const Shape& shape = c.input(0).shape;
  if (shape[axis] == 0) return c.fail("axis {} of shape {} is empty", {axis, shape});
  Shape result;
  result.append(shape, 0, axis);
  result.append(shape, axis + 1, shape.rank);
  c.output(0).shape = result;
  return Status::ok;
}

FORGE_KERNEL(ArgMax, (f32, f64, i32, i64, u64, boolean), arg_extreme<T, true>)
FORGE_KERNEL(ArgMin, (f32, f64, i32, i64, u64, boolean), arg_extreme<T, false>)

}  // namespace forge::rt
