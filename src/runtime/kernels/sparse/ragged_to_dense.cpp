// RaggedToDense(sizes, the values' shape, partitions...) pads or cuts each row. It gives the value
// for each place of the ragged axes, or the number of values for a place that is padding. A size of
// -1 stands for the longest row, and a scalar for all such sizes.
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/sparse/splits.h"
#include "runtime/params/sparse_params.h"

namespace forge::rt {
namespace {

constexpr int kFirstPartition = 2;

// How the elements of one axis are divided among the rows: by splits, or by a row for each.
struct RowPartition {
  const Tensor* tensor;
  bool has_row_ids;

  Dim elements() const {
    return has_row_ids ? tensor->count() : tensor->index(tensor->count() - 1);
  }

  Status check(Context& c, Dim rows) const {
    if (!has_row_ids) {
      FORGE_TRY(check_row_splits(c, *tensor, kMaxDim, RowsHold::the_first));
      if (tensor->count() - 1 <= rows) return Status::ok;
      return c.fail("a ragged tensor's splits must make {} rows", {rows});
    }
    for (Dim i = 0, count = tensor->count(); i < count; ++i) {
      FORGE_TRY(check_index(c, tensor->index(i), rows));
      if (i > 0 && tensor->index(i) < tensor->index(i - 1)) {
        return c.fail("a ragged tensor's row ids are not sorted");
      }
    }
    return Status::ok;
  }

  // Calls visit(row, its first element, its length) on at least the rows that are not empty.
  template <typename Visit>
  void for_each_row(const Visit& visit) const {
    const i64* numbers = tensor->as<i64>();
    const Dim count = tensor->count();
    if (!has_row_ids) {
      for (Dim row = 0; row + 1 < count; ++row) {
        visit(row, static_cast<Dim>(numbers[row]),
              static_cast<Dim>(numbers[row + 1] - numbers[row]));
      }
      return;
    }
    for (Dim first = 0, end = 0; first < count; first = end) {
      while (end < count && numbers[end] == numbers[first]) ++end;
      visit(static_cast<Dim>(numbers[first]), first, end - first);
    }
  }
};

struct RaggedLayout {
  Shape values;
  Dim rows = 0;
  int levels = 0;
  RowPartition partitions[kMaxRank] = {};
};

Status read_layout(Context& c, RaggedLayout& layout) {
  const auto params = c.params<RaggedToDenseParams>();
  FORGE_TRY(read_values_shape(c, c.input(1), layout.values));
  const int first = kFirstPartition + (params.has_row_count != 0 ? 1 : 0);
  layout.levels = c.input_count() - first;
  if (layout.levels >= kMaxRank) return c.fail("a tensor has more than {} dimensions", {kMaxRank});
  layout.rows = maximum<Dim>(c.input(kFirstPartition).count() - 1, 0);
  if (params.has_row_count != 0) {
    FORGE_TRY(read_size(c, c.input(kFirstPartition), "the number of rows", layout.rows));
  }
  Dim rows = layout.rows;
  for (int level = 0; level < layout.levels; ++level) {
    layout.partitions[level] = {&c.input(first + level), (params.row_id_mask >> level & 1) != 0};
    FORGE_TRY(layout.partitions[level].check(c, rows));
    rows = layout.partitions[level].elements();
  }
  if (rows <= layout.values[0]) return Status::ok;
  return c.fail("a ragged tensor's rows hold {} values, but it has {}", {rows, layout.values[0]});
}

Status find_dense_shape(Context& c, const RaggedLayout& layout, Shape& shape) {
  const Tensor& sizes = c.input(0);
  const auto asked = [&](int axis) { return sizes.rank() == 0 ? -1 : sizes.index(axis); };
  if (sizes.rank() != 0) {
    FORGE_TRY(require_shape(c, sizes, {layout.levels + layout.values.rank}, "the shape"));
  }
  for (int axis = 1; axis < layout.values.rank; ++axis) {
    const Dim size = asked(layout.levels + axis);
    if (size >= 0 && size != layout.values[axis]) {
      return c.fail("values of shape {} cannot be given a size of {}", {layout.values, size});
    }
  }
  shape = {asked(0) < 0 ? layout.rows : asked(0)};
  for (int level = 0; level < layout.levels; ++level) {
    Dim longest = 0;
    layout.partitions[level].for_each_row(
        [&](Dim, Dim, Dim length) { longest = maximum(longest, length); });
    shape.push(asked(level + 1) < 0 ? longest : asked(level + 1));
  }
  return Status::ok;
}

Status ragged_to_dense(Context& c) {
  RaggedLayout layout;
  Shape shape;
  FORGE_TRY(read_layout(c, layout));
  FORGE_TRY(find_dense_shape(c, layout, shape));
  FORGE_TRY(c.allocate_output(0, shape));
  const Dim count = shape.count();
  if (count == 0) return Status::ok;

  // Where the elements of one level after another go, over the axes so far; -1 if they are cut.
  Dim* places = nullptr;
  Dim elements = layout.rows;
  FORGE_TRY(c.temporary(elements, places));
  for (Dim row = 0; row < elements; ++row) places[row] = row < shape[0] ? row : -1;
  for (int level = 0; level < layout.levels; ++level) {
    const Dim* row_places = places;
    const Dim width = shape[level + 1];
    elements = layout.partitions[level].elements();
    FORGE_TRY(c.temporary(elements, places));
    layout.partitions[level].for_each_row([&](Dim row, Dim first, Dim length) {
      for (Dim i = 0; i < length; ++i) {
        places[first + i] = row_places[row] >= 0 && i < width ? row_places[row] * width + i : -1;
      }
    });
  }
  i64* sources = c.output(0).as<i64>();
  for (Dim i = 0; i < count; ++i) sources[i] = layout.values[0];
  for (Dim i = 0; i < elements; ++i) {
    if (places[i] >= 0) sources[places[i]] = i;
  }
  return Status::ok;
}

}  // namespace

FORGE_KERNEL(RaggedToDense, (any), ragged_to_dense)

}  // namespace forge::rt
