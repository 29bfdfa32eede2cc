#pragma once

#include "graph/builder.h"
#include "runtime/params/window_params.h"

// The layers that every model format has, in terms of no format.
namespace forge {

// Where a tensor keeps its channels: NHWC or NCHW, for any rank. Kernels want them last. The
// builders add Transposes where they must, and the compiler cancels those that meet.
enum class Layout { channels_last, channels_first };

// For a tensor with `spatial_rank` axes beside the batch and the channels.
ValueId to_channels_last(GraphBuilder& out, ValueId x, Layout from, int spatial_rank);
ValueId from_channels_last(GraphBuilder& out, ValueId x, Layout to, int spatial_rank);

// The filter is [window..., input channels in a group, output channels], and gives the window's
// size and the number of groups. A depthwise one is [window..., channels, multiplier].
struct ConvSpec {
  rt::WindowParams window;
  Layout layout = Layout::channels_last;
  bool is_depthwise = false;
};

ValueId emit_conv(GraphBuilder& out, ValueId x, ValueId filter, const ConvSpec& spec);
// The gradient of that convolution on an input of `sizes`, which are in the spec's layout.
ValueId emit_conv_transpose(GraphBuilder& out, ValueId x, ValueId filter, ValueId sizes,
                            const ConvSpec& spec);

// `op` is Op::MaxPool or Op::AvgPool.
ValueId emit_pool(GraphBuilder& out, Op op, ValueId x, const rt::PoolParams& params, Layout layout);

struct MatMulSpec {
  bool transposes_a = false;
  bool transposes_b = false;
  bool is_batched = false;  // axes before the last two are allowed, and broadcast
};

ValueId emit_matmul(GraphBuilder& out, ValueId a, ValueId b, const MatMulSpec& spec = {});

// For one or two inputs, and an equation such as "...ab,bc->...ac". Throws if that is malformed.
ValueId emit_einsum(GraphBuilder& out, std::string_view equation, std::vector<ValueId> inputs);

ValueId emit_bias_add(GraphBuilder& out, ValueId x, ValueId bias, Layout layout);

// Each has an element for each channel.
struct BatchNorm {
  ValueId mean;
  ValueId variance;
  std::optional<ValueId> scale;
  ValueId offset;
  float epsilon;
};

// Of a channels-last tensor. It is plain arithmetic, which the compiler folds into a convolution.
ValueId emit_batch_norm(GraphBuilder& out, ValueId x, const BatchNorm& norm);

}  // namespace forge
