// Kernels that bring the entries of sparse tensors into row-major order.
#include "runtime/kernels/common/ranking.h"
#include "runtime/kernels/sparse/entries.h"
#include "runtime/params/reduction_params.h"

namespace forge::rt {
namespace {

// With `orders_repeats`, repeated coordinates end up as they do in TensorFlow. Most tensors are in
// order already.
void sort_entries(const Entries& entries, bool orders_repeats, i64* order) {
  for (Dim i = 0; i < entries.count(); ++i) order[i] = i;
  Dim rising = 1;
  while (rising < entries.count() &&
         compare_coordinates(entries[rising - 1], entries[rising], entries.rank()) <
             (orders_repeats ? 0 : 1)) {
    ++rising;
  }
  if (rising >= entries.count()) return;
  introsort(order, entries.count(), [&](i64 a, i64 b) {
    return compare_coordinates(entries[static_cast<Dim>(a)], entries[static_cast<Dim>(b)],
                               entries.rank()) < 0;
  });
}

// SparseOrder(indices)
Status sparse_order(Context& c) {
  sort_entries(Entries(c.input(0)), true, c.output(0).as<i64>());
  return Status::ok;
}

// Sets output 2 to the sizes that a reduction leaves. For each of its axes, `sources` gets the axis
// of the input, or -1 for one that is kept with a size of 1.
Status reduce_sizes(Context& c, Dim*& sources) {
  const Dim rank = c.input(1).count();
  FORGE_TRY(c.temporary(rank, sources));
  for (Dim axis = 0; axis < rank; ++axis) sources[axis] = axis;
  for (Dim i = 0; i < c.input(2).count(); ++i) {
    int axis = 0;
    FORGE_TRY(c.resolve_axis(c.input(2).index(i), static_cast<int>(rank), axis));
    sources[axis] = -1;
  }
  const bool keeps_dims = c.params<ReduceParams>().keep_dims != 0;
  Dim kept = 0;
  for (Dim axis = 0; axis < rank; ++axis) {
    if (keeps_dims || sources[axis] >= 0) sources[kept++] = sources[axis];
  }
  FORGE_TRY(c.allocate_output(2, {kept}));
  for (Dim axis = 0; axis < kept; ++axis) {
    c.output(2).as<i64>()[axis] = sources[axis] < 0 ? 1 : c.input(1).as<i64>()[sources[axis]];
  }
  return Status::ok;
}

// SparseGroups(indices, sizes, axes) groups the entries that differ only along those axes. It gives
// the groups' indices, each entry's group, and the sizes.
Status sparse_groups(Context& c) {
  FORGE_TRY(require_sparse(c, c.input(0), c.input(1)));
  const Entries entries(c.input(0));
  const Dim count = entries.count();
  Dim* sources = nullptr;
  FORGE_TRY(reduce_sizes(c, sources));
  const Dim rank = c.output(2).count();
  i64* coordinates = nullptr;
  i64* order = nullptr;
  FORGE_TRY(c.temporary(count * rank, coordinates));
  FORGE_TRY(c.temporary(count, order));
  for (Dim i = 0; i < count; ++i) {
    for (Dim axis = 0; axis < rank; ++axis) {
      const i64 coordinate = sources[axis] < 0 ? 0 : entries[i][sources[axis]];
      FORGE_TRY(check_coordinate(c, i, coordinate, c.output(2).as<i64>()[axis]));
      coordinates[i * rank + axis] = coordinate;
    }
  }
  const Entries reduced(coordinates, count, rank);
  sort_entries(reduced, false, order);

  FORGE_TRY(c.allocate_output(1, {count}));
  i64* groups = c.output(1).as<i64>();
  Dim group_count = 0;
  const i64* previous = nullptr;
  for (Dim i = 0; i < count; ++i) {
    const auto entry = static_cast<Dim>(order[i]);
    if (i == 0 || compare_coordinates(previous, reduced[entry], rank) != 0) ++group_count;
    groups[entry] = group_count - 1;
    previous = reduced[entry];
  }
  FORGE_TRY(c.allocate_output(0, {group_count, rank}));
  for (Dim i = 0; i < count; ++i) {
    copy_coordinates(reduced[i], rank, c.output(0).as<i64>() + groups[i] * rank);
  }
  return Status::ok;
}

// Calls visit(entry of a, entry of b) for the coordinates that either has. One that lacks them gets
// its count.
template <typename Visit>
void merge_entries(const Entries& a, const Entries& b, const Visit& visit) {
  for (Dim i = 0, j = 0; i < a.count() || j < b.count();) {
    const int order = i == a.count()   ? 1
                      : j == b.count() ? -1
                                       : compare_coordinates(a[i], b[j], a.rank());
    visit(order <= 0 ? i : a.count(), order >= 0 ? j : b.count());
    if (order <= 0) ++i;
    if (order >= 0) ++j;
  }
}

// SparseMerge(indices, sizes, indices, sizes) merges two tensors that are in order. It gives the
// indices, the entry of each tensor that is there, and whether both have one.
Status sparse_merge(Context& c) {
  FORGE_TRY(require_sparse(c, c.input(0), c.input(1)));
  FORGE_TRY(require_sparse(c, c.input(2), c.input(3)));
  const Entries a(c.input(0));
  const Entries b(c.input(2));
  if (a.rank() != b.rank() ||
      compare_coordinates(c.input(1).as<i64>(), c.input(3).as<i64>(), a.rank()) != 0) {
    return c.fail("the sparse tensors differ in shape");
  }
  Dim count = 0;
  merge_entries(a, b, [&](Dim, Dim) { ++count; });
  FORGE_TRY(c.allocate_output(0, {count, a.rank()}));
  for (int i = 1; i <= 3; ++i) FORGE_TRY(c.allocate_output(i, {count}));
  Dim at = 0;
  merge_entries(a, b, [&](Dim i, Dim j) {
    copy_coordinates(i < a.count() ? a[i] : b[j], a.rank(), c.output(0).as<i64>() + at * a.rank());
    c.output(1).as<i64>()[at] = i;
    c.output(2).as<i64>()[at] = j;
    c.output(3).as<bool>()[at++] = i < a.count() && j < b.count();
  });
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(SparseOrder, (any), sparse_order)
FORGE_KERNEL(SparseGroups, (any), sparse_groups)
FORGE_KERNEL(SparseMerge, (any), sparse_merge)

}  // namespace forge::rt
