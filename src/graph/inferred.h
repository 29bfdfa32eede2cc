#pragma once

#include <optional>
#include <unordered_map>

#include "graph/array.h"

namespace forge {

using ValueId = uint32_t;

// What is known of a list of tensors.
struct ListShape {
  Dim length = rt::kFreeDim;
  // What the list checks its items against. It is exact if the run can know no more than this.
  std::optional<Shape> declared = {};
  bool is_declared_exactly = false;
  // Of the items that are set. Any other reads as zeros.
  enum class Set { none, some, all } set = Set::some;
  std::optional<Shape> item = {};

  bool operator==(const ListShape&) const = default;
};

// What shape inference knows beside the values' shapes.
struct Inferred {
  // Of short tensors that are no constants. An integer may be a free size.
  std::unordered_map<ValueId, Array> elements;
  std::unordered_map<ValueId, ListShape> lists;
  std::unordered_map<ValueId, Shape> variables;  // by first value: what holds at every read
  Dim last_dim_name = rt::kFreeDim;
};

}  // namespace forge
