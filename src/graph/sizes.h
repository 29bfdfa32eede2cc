#pragma once

#include "graph/graph.h"

// Shapes with free dimensions, and the short tensors that hold them. A free dimension is
// rt::kFreeDim, or a name below that: two dimensions with one name have one size in any run.
namespace forge {

// Every dimension is free, and has no name.
Shape free_shape(int rank);

// What holds of both shapes.
std::optional<Shape> common_shape(std::optional<Shape> a, const std::optional<Shape>& b);

// Gives each free dimension that has no name yet a new one.
Shape name_free_dims(Graph& graph, Shape shape);
// Forgets the names that were given after `last_name`.
std::optional<Shape> without_names_after(std::optional<Shape> shape, Dim last_name);

// Whether inference follows its elements.
bool is_short(const Value& value);

// A constant's elements, or those of a short tensor that follows from constants and known sizes.
// Null for any other value.
const Array* known_elements(const Graph& graph, ValueId id);

// A short integer tensor's elements, with free dimensions for those that are not known. None for
// any other value.
std::optional<Array> sizes_of(const Graph& graph, ValueId id);

// The one element of such a tensor, if that is a size, or else rt::kFreeDim.
Dim size_of(const Graph& graph, ValueId id);

// Of int32 or int64.
Array index_array(DType dtype, const Shape& shape, const std::vector<int64_t>& elements);

}  // namespace forge
