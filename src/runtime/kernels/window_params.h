#pragma once

#include <cstdint>

namespace forge::rt {

constexpr int kMaxWindowRank = 3;

// A window that slides over the middle axes of a [batch, ..., channels] tensor.
struct WindowParams {
  struct Axis {
    int32_t size;  // unused where a filter's shape gives it
    int32_t stride;
    int32_t dilation;
    int32_t before;  // padding, unless `same`
    int32_t after;
  };

  int32_t rank;
  int32_t same;  // pads so that the output has the input's size over the stride, rounded up
  Axis axes[kMaxWindowRank];
};

struct PoolParams {
  WindowParams window;
  int32_t pads_with_zeros;  // otherwise the padding takes no part
  int32_t channel_window;   // above 1, MaxPool pools groups of channels instead
};

// Of MaxPoolV2, whose sizes and strides are inputs.
struct FedPoolParams {
  int32_t same;
  int32_t channels_first;  // the order of those vectors alone
};

struct ArgmaxPoolParams {
  WindowParams window;
  int32_t index_includes_batch;
};

}  // namespace forge::rt
