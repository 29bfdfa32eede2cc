// Rows of unequal length. These kernels see their splits, and none of their values.
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/row_splits.h"
#include "runtime/kernels/text/collect.h"

namespace forge::rt {
namespace {

Dim row_length(const Tensor& splits, Dim row) {
  return splits.index(row + 1) - splits.index(row);
}

// SplitsToIndices(splits) gives the indices and the shape of the rows as a sparse matrix.
Status splits_to_indices(Context& c) {
  const Tensor& splits = c.input(0);
  FORGE_TRY(check_row_splits(c, splits, kMaxDim, RowsHold::the_first));
  const Dim rows = splits.count() - 1;
  FORGE_TRY(c.allocate_output(0, {splits.index(rows), 2}));
  FORGE_TRY(c.allocate_output(1, {2}));
  auto* indices = c.output(0).as<int64_t>();
  Dim longest = 0;
  for (Dim row = 0; row < rows; ++row) {
    const Dim length = row_length(splits, row);
    for (Dim column = 0; column < length; ++column) {
      *indices++ = row;
      *indices++ = column;
    }
    if (length > longest) longest = length;
  }
  c.output(1).set_index(0, rows);
  c.output(1).set_index(1, longest);
  return Status::ok;
}

// IndicesToSplits(indices, shape) of a sparse matrix. As in TensorFlow's crosses, the rows end at
// the first entry that is out of order.
Status indices_to_splits(Context& c) {
  const Tensor& indices = c.input(0);
  FORGE_TRY(require_shape(c, indices, {indices.count() / 2, 2}, "a sparse feature's indices"));
  FORGE_TRY(require_shape(c, c.input(1), {2}, "a sparse feature's shape"));
  const Dim rows = c.input(1).index(0);
  if (rows < 0) return c.fail("a sparse feature has {} rows", {rows});
  FORGE_TRY(c.allocate_output(0, {dim_sum(rows, 1)}));
  Dim entry = 0;
  for (Dim row = 0; row <= rows; ++row) {
    c.output(0).set_index(row, entry);
    while (entry < indices.shape[0] && indices.index(2 * entry) == row) ++entry;
  }
  return Status::ok;
}

// CrossRows(splits...) pairs, row by row, each value of a feature with each of every other's. It
// gives the splits of those crosses, and then the places of their values in each feature. The last
// feature varies fastest.
Status cross_rows(Context& c) {
  const int features = c.input_count();
  if (c.output_count() != features + 1) return c.malformed();
  const Dim rows = c.input(0).count() - 1;
  for (int i = 0; i < features; ++i) {
    FORGE_TRY(check_row_splits(c, c.input(i), kMaxDim, RowsHold::the_first));
    if (c.input(i).count() - 1 != rows) {
      return c.fail("one feature has {} rows, and another {}", {rows, c.input(i).count() - 1});
    }
  }
  FORGE_TRY(c.allocate_output(0, {rows + 1}));
  Tensor& splits = c.output(0);
  Dim total = 0;
  splits.set_index(0, 0);
  for (Dim row = 0; row < rows; ++row) {
    Dim count = 1;
    for (int i = 0; i < features; ++i) count = dim_product(count, row_length(c.input(i), row));
    total = dim_sum(total, count);
    if (total >= INT32_MAX) return c.fail("there are more than {} crosses", {INT32_MAX - 1});
    splits.set_index(row + 1, total);
  }
  for (int i = 0; i < features; ++i) FORGE_TRY(c.allocate_output(i + 1, {total}));
  for (Dim row = 0; row < rows; ++row) {
    for (Dim cross = 0, count = row_length(splits, row); cross < count; ++cross) {
      Dim rest = cross;
      for (int i = features - 1; i >= 0; --i) {
        const Dim length = row_length(c.input(i), row);
        c.output(i + 1).set_index(splits.index(row) + cross, c.input(i).index(row) + rest % length);
        rest /= length;
      }
    }
  }
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(SplitsToIndices, (any), splits_to_indices)
FORGE_KERNEL(IndicesToSplits, (any), indices_to_splits)
FORGE_KERNEL(CrossRows, (any), cross_rows)

}  // namespace forge::rt
