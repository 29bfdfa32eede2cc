#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

// Of Pack, Unpack and OneHot.
struct NewAxisParams {
  int32_t axis;
  FORGE_FIELDS(axis)
};

// Bit i of a mask speaks of entry i of begin, end and strides.
struct StridedSliceParams {
  int32_t begin_mask;
  int32_t end_mask;
  int32_t ellipsis_mask;
  int32_t new_axis_mask;
  int32_t shrink_axis_mask;
  FORGE_FIELDS(begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask)
};

struct RangeParams {
  // Element i is start + i * delta, as in TensorFlow. LiteRT and ONNX Runtime add delta to the
  // element before, so their rounding errors build up.
  int32_t multiplies;
  FORGE_FIELDS(multiplies)
};

struct DepthShuffleParams {
  int32_t block_size;
  int32_t channels_first;
  FORGE_FIELDS(block_size, channels_first)
};

struct MirrorPadParams {
  int32_t repeats_edge;
  FORGE_FIELDS(repeats_edge)
};

struct ReverseSequenceParams {
  int32_t sequence_axis;
  int32_t batch_axis;
  FORGE_FIELDS(sequence_axis, batch_axis)
};

// Whether a diagonal that is shorter than the longest ends where that does, or else starts there.
struct DiagonalParams {
  int32_t right_aligns_upper;
  int32_t right_aligns_lower;
  FORGE_FIELDS(right_aligns_upper, right_aligns_lower)
};

struct GatherParams {
  int32_t batch_dims;
  FORGE_FIELDS(batch_dims)
};

// Of GatherNd and the scatters.
struct IndexPolicyParams {
  int32_t ignores_bad_indices;
  FORGE_FIELDS(ignores_bad_indices)
};

struct SparseToDenseParams {
  int32_t requires_order;
  FORGE_FIELDS(requires_order)
};

// FitRows(x, count) cuts or extends the first axis. New rows are zeros.
struct FitRowsParams {
  FORGE_MEMBER_ENUM(Mode,
                    cut,            // to `count`, or to none if that is negative
                    extend,         // to `count`
                    extend_or_keep  // to `count`, unless it is longer
  )

  Mode mode;
  FORGE_FIELDS(mode)
};

}  // namespace forge::rt
