#pragma once

#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/row_splits.h"

// A ragged tensor is a tensor of values, and a vector of splits for each ragged axis. Row i holds
// the elements from split i up to split i + 1, and those are the next axis's rows, or the values.
namespace forge::rt {

inline Status read_values_shape(Context& c, const Tensor& vector, Shape& shape) {
  FORGE_TRY(c.read_shape(vector, shape));
  return shape.rank > 0 ? Status::ok : c.fail("a ragged tensor's values cannot be a scalar");
}

struct RowRange {
  Dim begin;
  Dim end;
};

// The ragged tensor whose splits are a step's last inputs, outermost first.
class RaggedRows {
 public:
  RaggedRows(Context& c, int first_input) : c_(c), first_(first_input) {}

  // Call one of these two first.
  Status check(const Shape& values) {
    values_ = values;
    for (int level = levels() - 1; level >= 0; --level) {
      FORGE_TRY(check_row_splits(c_, c_.input(first_ + level), rows(level + 1), RowsHold::some));
    }
    return Status::ok;
  }
  Status check_with_shape_in(const Tensor& vector) {
    FORGE_TRY(read_values_shape(c_, vector, values_));
    return check(values_);
  }

  const Shape& values() const { return values_; }
  int levels() const { return c_.input_count() - first_; }
  // The values are the rows of the level after the last.
  Dim rows(int level) const {
    return level == levels() ? values_[0] : c_.input(first_ + level).shape[0] - 1;
  }
  Dim split(int level, Dim row) const {
    return static_cast<Dim>(c_.input(first_ + level).as<i64>()[row]);
  }
  RowRange elements_of(int level, RowRange range) const {
    return {split(level, range.begin), split(level, range.end)};
  }

 private:
  Context& c_;
  int first_;
  Shape values_;
};

// Sets the outputs from 1 on to the splits of a dense shape's axes but the first.
inline Status emit_uniform_splits(Context& c, const Shape& shape) {
  for (int axis = 1; axis < shape.rank; ++axis) {
    const Dim rows = shape.count(0, axis);
    FORGE_TRY(c.allocate_output(axis, {dim_sum(rows, 1)}));
    for (Dim i = 0; i <= rows; ++i) c.output(axis).as<i64>()[i] = i * shape[axis];
  }
  return Status::ok;
}

}  // namespace forge::rt
