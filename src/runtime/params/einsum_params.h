#pragma once

#include "runtime/params/fields.h"
#include "runtime/shape.h"

namespace forge::rt {

// Labels are numbered from 0 in the order of their first use.
struct EinsumParams {
  static constexpr int32_t kEllipsis = -1;
  static constexpr int kMaxLabels = 2 * kMaxRank;
  struct Term {
    int32_t count;
    int32_t labels[kMaxRank + 1];

    int named_axes() const {
      int named = 0;
      for (int i = 0; i < count; ++i) named += labels[i] != kEllipsis ? 1 : 0;
      return named;
    }
    FORGE_FIELDS(count, labels)
  };

  Term inputs[2];
  Term output;
  FORGE_FIELDS(inputs, output)
};

// MergeAxes(x) is a view with `rank` axes, of which each is the next `counts` axes of x.
struct MergeAxesParams {
  int32_t rank;
  int32_t counts[kMaxRank];
  FORGE_FIELDS(rank, counts)
};

// SplitProduct(y, a, b) is a view of y, the matmul of a and b after MergeAxes. It keeps y's batch
// axes, and then has the `rows` axes of a that follow a's batch, and `columns` axes of b.
struct SplitProductParams {
  int32_t batch;
  int32_t rows;
  int32_t first_column;
  int32_t columns;
  FORGE_FIELDS(batch, rows, first_column, columns)
};

}  // namespace forge::rt
