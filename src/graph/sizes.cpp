#include "graph/sizes.h"

#include <algorithm>

namespace forge {

Shape free_shape(int rank) {
  Shape shape;
  for (int axis = 0; axis < rank; ++axis) shape.push(rt::kFreeDim);
  return shape;
}

std::optional<Shape> common_shape(std::optional<Shape> a, const std::optional<Shape>& b) {
  if (!a || !b || a->rank != b->rank) return std::nullopt;
  for (int axis = 0; axis < a->rank; ++axis) {
    if ((*a)[axis] != (*b)[axis]) (*a)[axis] = rt::kFreeDim;
  }
  return a;
}

Shape name_free_dims(Graph& graph, Shape shape) {
  Dim& last_name = graph.inferred.last_dim_name;
  for (int axis = 0; axis < shape.rank; ++axis) {
    // A constant such as INT32_MIN can pass for a name that was never given.
    if (shape[axis] == rt::kFreeDim || shape[axis] < last_name) shape[axis] = --last_name;
  }
  return shape;
}

std::optional<Shape> without_names_after(std::optional<Shape> shape, Dim last_name) {
  for (int axis = 0; shape && axis < shape->rank; ++axis) {
    if ((*shape)[axis] < last_name) (*shape)[axis] = rt::kFreeDim;
  }
  return shape;
}

bool is_short(const Value& value) {
  // Enough for the paddings of any tensor, twice over.
  constexpr Dim kMaxTracedElements = 4 * rt::kMaxRank;
  return rt::element_size(value.dtype) != 0 && value.shape && value.shape->is_known() &&
         value.shape->count() <= kMaxTracedElements;
}

const Array* known_elements(const Graph& graph, ValueId id) {
  if (graph[id].constant) return &*graph[id].constant;
  const auto found = graph.inferred.elements.find(id);
  if (found == graph.inferred.elements.end()) return nullptr;
  const Array& elements = found->second;
  const bool has_free_sizes =
      is_index(elements.dtype()) && !std::ranges::all_of(elements.integers(), rt::is_known);
  return has_free_sizes ? nullptr : &elements;
}

std::optional<Array> sizes_of(const Graph& graph, ValueId id) {
  const Value& value = graph[id];
  if (!is_index(value.dtype) || !is_short(value)) return std::nullopt;
  if (value.constant) return value.constant;
  const auto found = graph.inferred.elements.find(id);
  if (found != graph.inferred.elements.end()) return found->second;
  return index_array(value.dtype, *value.shape,
                     std::vector<int64_t>(value.shape->count(), rt::kFreeDim));
}

Dim size_of(const Graph& graph, ValueId id) {
  const std::optional<Array> sizes = sizes_of(graph, id);
  if (!sizes || sizes->count() != 1) return rt::kFreeDim;
  const int64_t size = sizes->integers()[0];
  const bool is_name = !rt::is_known(size) && !graph[id].constant;
  return size >= 0 || is_name ? size : rt::kFreeDim;
}

Array index_array(DType dtype, const Shape& shape, const std::vector<int64_t>& elements) {
  return dtype == DType::i64 ? Array::of(dtype, shape, elements)
                             : Array::ints(elements).reshaped(shape);
}

}  // namespace forge
