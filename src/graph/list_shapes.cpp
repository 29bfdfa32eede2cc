#include "graph/list_shapes.h"

#include "graph/sizes.h"

namespace forge {
namespace {

using Set = ListShape::Set;

// From a tensor that gives an item's shape: a scalar for any rank, or sizes with -1 for any size.
ListShape declared_by(const Graph& graph, ValueId item_shape) {
  const std::optional<Shape>& own_shape = graph[item_shape].shape;
  if (own_shape && own_shape->rank == 0) return {.is_declared_exactly = true};
  const std::optional<Array> sizes = sizes_of(graph, item_shape);
  if (!sizes || sizes->count() > rt::kMaxRank) return {};
  const bool has_names = !graph[item_shape].constant;
  ListShape list{.declared = Shape(), .is_declared_exactly = true};
  for (const int64_t size : sizes->integers()) {
    const bool is_free = has_names && !rt::is_known(size);
    list.declared->push(size >= 0 || is_free ? size : rt::kFreeDim);
    if (is_free && size == rt::kFreeDim) list.is_declared_exactly = false;
  }
  return list;
}

// For two shapes that both hold. With `trusts_more` off, the second only fills the first's gaps.
std::optional<Shape> refine(std::optional<Shape> shape, const std::optional<Shape>& more,
                            bool trusts_more = true) {
  if (!shape || !more || shape->rank != more->rank) return shape ? shape : more;
  for (int axis = 0; axis < shape->rank; ++axis) {
    Dim& size = (*shape)[axis];
    if (size == rt::kFreeDim || (trusts_more && rt::is_known((*more)[axis]))) size = (*more)[axis];
  }
  return shape;
}

// Empty if the tensor has no rows.
std::optional<Shape> row_shape(const Value& tensor) {
  if (!tensor.shape || tensor.shape->rank == 0) return std::nullopt;
  Shape row;
  row.append(*tensor.shape, 1, tensor.shape->rank);
  return row;
}

Dim row_count(const Value& tensor) {
  return tensor.shape && tensor.shape->rank > 0 ? (*tensor.shape)[0] : rt::kFreeDim;
}

ListShape with_item(ListShape list, const std::optional<Shape>& item, bool keeps_length) {
  list.item = list.set == Set::none ? item : common_shape(list.item, item);
  if (list.set == Set::none || !keeps_length) list.set = Set::some;
  if (!keeps_length) list.length = rt::kFreeDim;
  return list;
}

// A read gives an item that is set, or zeros. Their shape is what the list and the read declare
// between them, and where that leaves a gap, that of the items that are set.
std::optional<Shape> read_item(const ListShape& list, const ListShape& asked) {
  const std::optional<Shape> declared = refine(list.declared, asked.declared);
  if (list.set == Set::all) return refine(list.item, declared);
  const bool is_exact = list.is_declared_exactly && asked.is_declared_exactly;
  return is_exact ? refine(declared, list.item, false) : declared;
}

}  // namespace

ListShape list_shape_of(const Graph& graph, ValueId list) {
  const auto found = graph.inferred.lists.find(list);
  return found != graph.inferred.lists.end() ? found->second : ListShape{};
}

ListShape common_list_shape(const ListShape& a, const ListShape& b) {
  ListShape both;
  both.length = a.length == b.length ? a.length : rt::kFreeDim;
  both.declared = common_shape(a.declared, b.declared);
  both.is_declared_exactly =
      a.is_declared_exactly && b.is_declared_exactly && a.declared == b.declared;
  both.set = a.set == b.set ? a.set : Set::some;
  both.item = a.set == Set::none   ? b.item
              : b.set == Set::none ? a.item
                                   : common_shape(a.item, b.item);
  return both;
}

ListShape infer_list(const Graph& graph, const Node& node) {
  const auto input = [&](size_t i) -> const Value& { return graph[node.inputs[i]]; };
  ListShape list = list_shape_of(graph, node.inputs[0]);
  switch (node.op) {
    case Op::ListReserve:
      list = declared_by(graph, node.inputs[0]);
      list.length = size_of(graph, node.inputs[1]);
      list.set = Set::none;
      return list;
    case Op::ListFromTensor:
      list = declared_by(graph, node.inputs[1]);
      list.length = row_count(input(0));
      list.set = Set::all;
      list.item = row_shape(input(0));
      return list;
    case Op::ListResize:
      list.length = size_of(graph, node.inputs[1]);
      if (list.set == Set::all) list.set = Set::some;
      return list;
    case Op::ListSet:
    case Op::ListScatter: {
      const bool may_grow = size_of(graph, node.inputs[3]) != 0;
      return with_item(list, node.op == Op::ListSet ? input(2).shape : row_shape(input(2)),
                       !may_grow);
    }
    case Op::ListSplit: {
      std::optional<Shape> part = input(1).shape;
      if (part && part->rank > 0) (*part)[0] = rt::kFreeDim;
      return with_item(list, part, false);
    }
    default:
      return {};
  }
}

std::optional<Shape> infer_items(const Graph& graph, const Node& node) {
  const ListShape list = list_shape_of(graph, node.inputs[0]);
  const ValueId asked = node.op == Op::ListConcat ? node.inputs[1] : node.inputs.back();
  std::optional<Shape> item = read_item(list, declared_by(graph, asked));
  if (!item || node.op == Op::ListGet) return item;
  if (node.op == Op::ListConcat) {
    if (item->rank == 0) return std::nullopt;
    (*item)[0] = rt::kFreeDim;
    return item;
  }

  Shape stacked{list.length};
  if (node.op == Op::ListGather) {
    const Value& positions = graph[node.inputs[1]];
    stacked[0] =
        positions.shape && positions.shape->rank == 1 ? row_count(positions) : rt::kFreeDim;
  }
  stacked.append(*item, 0, item->rank);
  return stacked.too_many_dims ? std::nullopt : std::optional(stacked);
}

}  // namespace forge
