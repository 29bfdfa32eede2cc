#pragma once

#include <cstdint>

namespace forge::rt {

// Of Pack, Unpack and OneHot.
struct NewAxisParams {
  int32_t axis;
};

// Bit i of a mask speaks of entry i of begin, end and strides.
struct StridedSliceParams {
  int32_t begin_mask;
  int32_t end_mask;
  int32_t ellipsis_mask;
  int32_t new_axis_mask;
  int32_t shrink_axis_mask;
};

struct DepthShuffleParams {
  int32_t block_size;
  int32_t channels_first;
};

struct MirrorPadParams {
  int32_t repeats_edge;
};

struct GatherParams {
  int32_t batch_dims;
};

}  // namespace forge::rt
