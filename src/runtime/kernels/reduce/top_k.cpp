#include <algorithm>

#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/reduction_params.h"

namespace forge::rt {
namespace {

// Orders places in a row: by value, NaN as the largest, and the earlier of equal values first.
template <typename T>
struct GoesFirst {
  const T* row;
  bool descending;

  bool operator()(i32 a, i32 b) const {
    const T x = row[descending ? a : b];
    const T y = row[descending ? b : a];
    if (is_nan(x) != is_nan(y)) return is_nan(x);
    return x > y || (!(x < y) && a < b);
  }
};

// Leaves the first k places in `heap`, with the last of them at its top.
template <typename T>
void gather_first(GoesFirst<T> order, i32 length, i32* heap, i32 k) {
  for (i32 i = 0; i < k; ++i) heap[i] = i;
  std::make_heap(heap, heap + k, order);
  for (i32 i = k; i < length; ++i) {
    if (!order(i, heap[0])) continue;
    std::pop_heap(heap, heap + k, order);
    heap[k - 1] = i;
    std::push_heap(heap, heap + k, order);
  }
}

// Reads input 1, of which each row must have `spare` more elements.
Status read_rank(Context& c, Dim spare, Dim& k) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "the input"));
  FORGE_TRY(require_single(c, c.input(1), "the number of elements"));
  k = c.input(1).index(0);
  const Dim length = c.input(0).shape.back();
  if (k < 0 || (is_known(length) && k > length - spare)) {
    return c.fail("{} is out of range for rows of shape {}", {k, c.input(0).shape});
  }
  if (static_cast<i64>(length) > max_value<i32>())
    return c.fail("a row of {} is too long", {length});
  return Status::ok;
}

template <typename T>
Status top_k(Context& c) {
  const auto length = static_cast<i32>(c.input(0).shape.back());
  const auto k = static_cast<i32>(c.output(0).shape.back());
  c.parallel_for(c.output(0).count() / k, Dim{16} * length, [&](Dim begin, Dim end, int) {
    for (Dim row = begin; row < end; ++row) {
      const GoesFirst<T> order{c.input(0).as<T>() + row * length, true};
      i32* places = c.output(1).as<i32>() + row * k;
      gather_first(order, length, places, k);
      std::sort_heap(places, places + k, order);
      for (i32 i = 0; i < k; ++i) c.output(0).as<T>()[row * k + i] = order.row[places[i]];
    }
  });
  return Status::ok;
}

template <typename T>
Status nth_element(Context& c) {
  const auto length = static_cast<i32>(c.input(0).shape.back());
  const bool descending = c.params<NthElementParams>().reverse != 0;
  i32* heap = c.scratch<i32>();
  for (Dim row = 0, rows = c.output(0).count(); row < rows; ++row) {
    const GoesFirst<T> order{c.input(0).as<T>() + row * length, descending};
    gather_first(order, length, heap, static_cast<i32>(c.input(1).index(0)) + 1);
    c.output(0).as<T>()[row] = order.row[heap[0]];
  }
  return Status::ok;
}

}  // namespace

Status top_k_shape(Context& c) {
  Dim k = 0;
  FORGE_TRY(read_rank(c, 0, k));
  Shape shape = c.input(0).shape;
  shape[shape.rank - 1] = k;
  c.output(0).shape = shape;
  c.output(1).shape = shape;
  return Status::ok;
}

Status nth_element_shape(Context& c) {
  Dim n = 0;
  FORGE_TRY(read_rank(c, 1, n));
  Shape shape;
  shape.append(c.input(0).shape, 0, c.input(0).rank() - 1);
  c.output(0).shape = shape;
  c.reserve_scratch(dim_product(dim_sum(n, 1), sizeof(i32)));
  return Status::ok;
}

FORGE_KERNEL(TopK, (f32, f64, i32, i64, u64), top_k<T>)
FORGE_KERNEL(NthElement, (f32, f64, i32, i64, u64), nth_element<T>)

}  // namespace forge::rt
