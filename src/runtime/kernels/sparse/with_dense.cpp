// Kernels that combine a sparse tensor with a dense one, or make a dense one of it.
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/common/wide_loops.h"
#include "runtime/kernels/sparse/entries.h"
#include "runtime/params/reduction_params.h"
#include "runtime/params/sparse_params.h"

namespace forge::rt {
namespace {

// SparseBroadcast(indices, sizes, a dense tensor's shape) gives the element of the dense tensor
// that each entry meets.
Status sparse_broadcast(Context& c) {
  FORGE_TRY(require_sparse(c, c.input(0), c.input(1)));
  const Entries entries(c.input(0));
  Shape dense;
  FORGE_TRY(c.read_shape(c.input(2), dense));
  const i64* sizes = c.input(1).as<i64>();
  const Dim first = entries.rank() - dense.rank;
  for (int axis = 0; axis < dense.rank; ++axis) {
    if (first < 0 || (dense[axis] != 1 && dense[axis] != sizes[first + axis])) {
      return c.fail("shape {} does not broadcast to that of the sparse tensor", {dense});
    }
  }
  for (Dim i = 0; i < entries.count(); ++i) {
    i64 place = 0;
    for (Dim axis = 0; axis < entries.rank(); ++axis) {
      FORGE_TRY(check_coordinate(c, i, entries[i][axis], sizes[axis]));
      const i64 size = axis < first ? 1 : dense[static_cast<int>(axis - first)];
      if (size != 1) place = add(multiply(place, size), entries[i][axis]);
    }
    c.output(0).as<i64>()[i] = place;
  }
  return Status::ok;
}

int row_axis(const Context& c) {
  return c.params<SparseMatMulParams>().transposes_sparse != 0 ? 1 : 0;
}

// Adds each entry's share to some columns of the product.
template <typename T>
void add_entry_products(Entries entries, int outer, const T* values, const T* dense, Dim width,
                        Dim columns, T* __restrict out) {
  for (Dim i = 0; i < entries.count(); ++i) {
    const T value = values[i];
    const T* from = dense + entries[i][1 - outer] * width;
    T* to = out + entries[i][outer] * width;
    for (Dim j = 0; j < columns; ++j) to[j] = add(to[j], multiply(value, from[j]));
  }
}

// Each thread takes some columns, as the entries may come in any order.
template <typename T>
Status sparse_matmul(Context& c) {
  const Entries entries(c.input(0));
  const int outer = row_axis(c);
  const int inner = 1 - outer;
  for (Dim i = 0; i < entries.count(); ++i) {
    FORGE_TRY(check_coordinate(c, i, entries[i][outer], c.output(0).shape[0]));
    FORGE_TRY(check_coordinate(c, i, entries[i][inner], c.input(3).shape[0]));
  }
  fill_zeros(c.output(0));
  constexpr Dim kBlock = 64;
  const Dim width = c.output(0).shape[1];
  const Dim blocks = (width + kBlock - 1) / kBlock;
  c.parallel_for(blocks, dim_product(entries.count(), kBlock), [&](Dim begin, Dim end, int) {
    const Dim first = begin * kBlock;
    widest<add_entry_products<T>>(c.cpu())(
        entries, outer, c.input(1).as<T>(), c.input(3).as<T>() + first, width,
        minimum(end * kBlock, width) - first, c.output(0).as<T>() + first);
  });
  return Status::ok;
}

template <typename T>
Status sparse_bincount(Context& c) {
  const Entries entries(c.input(0));
  const bool binary = c.params<BincountParams>().binary != 0;
  const bool weighted = c.input(4).count() > 0;
  Tensor& out = c.output(0);
  const Dim bins = out.shape.back();
  fill_zeros(out);
  const Dim rows = out.count() / bins;
  for (Dim i = 0; i < entries.count(); ++i) {
    const i64 row = out.rank() == 2 ? entries[i][0] : 0;
    FORGE_TRY(check_coordinate(c, i, row, rows));
    const Dim bin = c.input(1).index(i);
    if (bin < 0) return c.fail("cannot count the negative value {}", {bin});
    if (bin >= bins) continue;
    T& total = out.as<T>()[row * bins + bin];
    total = binary ? T{1} : add(total, weighted ? c.input(4).as<T>()[i] : T{1});
  }
  return Status::ok;
}

}  // namespace

// SparseDenseMatMul(indices, values, sizes, dense matrix)
Status sparse_matmul_shape(Context& c) {
  FORGE_TRY(require_sparse(c, c.input(0), c.input(2)));
  FORGE_TRY(require_shape(c, c.input(2), {2}, "a sparse matrix's dense shape"));
  FORGE_TRY(require_shape(c, c.input(1), {c.input(0).shape[0]}, "the values"));
  FORGE_TRY(c.require_rank(c.input(3), 2, "the dense matrix"));
  Shape sparse;
  FORGE_TRY(c.read_shape(c.input(2), sparse));
  const Shape& dense = c.input(3).shape;
  c.output(0).shape = {sparse[row_axis(c)], dense[1]};
  if (may_equal(sparse[1 - row_axis(c)], dense[0])) return Status::ok;
  return c.fail("cannot multiply matrices of shapes {} and {}", {sparse, dense});
}

// SparseBincount(indices, values, sizes, the number of bins, weights, which may be empty). Unless
// the tensor is a vector, each row has its own bins.
Status sparse_bincount_shape(Context& c) {
  FORGE_TRY(require_sparse(c, c.input(0), c.input(2)));
  const Shape values{c.input(0).shape[0]};
  FORGE_TRY(require_shape(c, c.input(1), values, "the values"));
  if (!may_equal(c.input(4).count(), 0)) {
    FORGE_TRY(require_shape(c, c.input(4), values, "the weights"));
  }
  Dim bins = 0;
  Shape sizes;
  FORGE_TRY(read_size(c, c.input(3), "the number of bins", bins));
  FORGE_TRY(c.read_shape(c.input(2), sizes));
  if (sizes.rank == 0) return c.fail("a scalar has no rows");
  c.output(0).shape = sizes.rank == 1 ? Shape{bins} : Shape{sizes[0], bins};
  return Status::ok;
}

FORGE_KERNEL(SparseBroadcast, (any), sparse_broadcast)
FORGE_KERNEL(SparseDenseMatMul, (f32, f64, i32, c64), sparse_matmul<T>)
FORGE_KERNEL(SparseBincount, (f32, f64, i32, i64), sparse_bincount<T>)

}  // namespace forge::rt
