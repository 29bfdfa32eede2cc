// A strided 1x1 convolution reads only some pixels of its input. Where nothing else reads that
// input, the convolution that makes it takes over the stride, and skips the rest.
#include <algorithm>
#include <map>
#include <span>

#include "compiler/analysis/matmul_like.h"
#include "compiler/fusion/fuse.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

using Strides = std::vector<int32_t>;

// With its window's sizes filled in. None for any other node.
std::optional<rt::ConvParams> sized_conv(const Rewriter& graph, const Node& node) {
  const std::optional<MatMulLike> matmul =
      node.op == Op::Conv ? as_matmul_like(graph.graph(), node) : std::nullopt;
  if (!matmul) return std::nullopt;
  auto params = node.params.as<rt::ConvParams>();
  for (int i = 0; i < params.window.rank; ++i) {
    params.window.axes[i].size = static_cast<int32_t>(matmul->weights[i]);
  }
  return params;
}

// Empty unless the node looks at single pixels, from the first on, and skips some.
Strides strides_of_skipper(const Rewriter& graph, const Node& node) {
  const std::optional<rt::ConvParams> params = sized_conv(graph, node);
  if (!params) return {};
  Strides strides;
  for (const auto& axis : std::span(params->window.axes, params->window.rank)) {
    if (axis.size != 1 || axis.before != 0 || axis.after != 0) return {};
    strides.push_back(axis.stride);
  }
  return std::ranges::max(strides) > 1 ? strides : Strides();
}

// SAME pads by other amounts with a stride, so its padding is spelled out.
std::optional<rt::ConvParams> with_strides(rt::ConvParams params, const Strides& strides) {
  for (size_t i = 0; i < strides.size(); ++i) {
    rt::WindowParams::Axis& axis = params.window.axes[i];
    const int64_t reach = int64_t{axis.size - 1} * axis.dilation;
    if (axis.stride != 1 || reach > INT32_MAX) return std::nullopt;
    axis.stride = strides[i];
    if (params.window.same == 0) continue;
    axis.before = static_cast<int32_t>(reach / 2);
    axis.after = static_cast<int32_t>(reach - reach / 2);
  }
  params.window.same = 0;
  return params;
}

// The mean of one pixel is that pixel, even if it is NaN.
ValueId subsample(GraphBuilder& out, ValueId image, const Strides& strides) {
  rt::PoolParams params{{static_cast<int32_t>(strides.size()), 0, {}}, 0, 1};
  for (size_t i = 0; i < strides.size(); ++i) params.window.axes[i] = {1, strides[i], 1, 0, 0};
  return out.emit(Op::AvgPool, {image}, params);
}

void hoist(Rewriter& graph, const std::vector<const Node*>& readers, const Strides& strides) {
  const Node* maker = graph.producer(readers[0]->inputs[0], Op::Conv);
  std::optional<rt::ConvParams> params =
      maker != nullptr ? sized_conv(graph, *maker) : std::nullopt;
  if (params) params = with_strides(*params, strides);
  if (!params) return;

  GraphBuilder out = graph.builder_at(*maker, *maker);
  std::vector<ValueId> inputs = maker->inputs;
  if (inputs.size() > 3) inputs[3] = subsample(out, inputs[3], strides);
  const ValueId kept = out.emit(Op::Conv, inputs, *params);
  for (const Node* reader : readers) {
    auto dense = reader->params.as<rt::ConvParams>();
    for (rt::WindowParams::Axis& axis : dense.window.axes) axis.stride = 1;
    inputs = reader->inputs;
    inputs[0] = kept;
    graph.replace(*reader, {graph.builder_at(*reader, *reader).emit(Op::Conv, inputs, dense)});
  }
}

}  // namespace

Rewriter::Rule stride_hoister() {
  using Readers = std::map<std::pair<ValueId, Strides>, std::vector<const Node*>>;
  return [seen = Readers()](Rewriter& graph, const Node& node) mutable {
    const Strides strides = strides_of_skipper(graph, node);
    // Without a producer here, the node is in another block than its input.
    if (strides.empty() || graph.producer(node.inputs[0]) == nullptr) return;
    std::vector<const Node*>& readers = seen[{node.inputs[0], strides}];
    readers.push_back(&node);
    if (std::ssize(readers) == graph.use_count(node.inputs[0])) hoist(graph, readers, strides);
  };
}

}  // namespace forge::compiler
