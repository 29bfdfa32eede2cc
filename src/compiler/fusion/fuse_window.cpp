// Moves into a window's attributes what the ops around it spell out.
#include <algorithm>

#include "compiler/fusion/fuse.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::compiler {
namespace {

// Empty unless the value is a constant with that many elements, each small and not negative.
std::vector<int64_t> small_numbers(const Value& value, Dim count) {
  if (!value.constant || value.constant->count() != count) return {};
  std::vector<int64_t> numbers = value.constant->integers();
  const auto is_small = [](int64_t number) { return number >= 0 && number < 1 << 24; };
  return std::ranges::all_of(numbers, is_small) ? numbers : std::vector<int64_t>();
}

bool is_unpadded(const rt::WindowParams& window) {
  const auto has_none = [](const auto& axis) { return axis.before == 0 && axis.after == 0; };
  return window.same == 0 && std::ranges::all_of(window.axes, has_none);
}

const Node* exclusive_conv(const Rewriter& graph, ValueId value) {
  return graph.has_one_use(value) ? graph.producer(value, Op::Conv) : nullptr;
}

// Adds the padding of the node's input to its window, and gives the input without it. The padding
// must be the value that stands for zero.
std::optional<ValueId> absorb_pad(const Rewriter& graph, const Node& node, rt::WindowParams& window,
                                  double zero = 0) {
  const Node* pad = graph.producer(node.inputs[0], Op::Pad);
  if (pad == nullptr || !is_unpadded(window)) return std::nullopt;
  const std::optional<Array>& fill = graph[pad->inputs[2]].constant;
  const std::vector<int64_t> pads = small_numbers(graph[pad->inputs[1]], 2 * (window.rank + 2));
  if (!fill || fill->count() != 1 || fill->number(0) != zero || pads.empty() ||
      pads[0] + pads[1] + pads[pads.size() - 2] + pads.back() != 0) {
    return std::nullopt;
  }
  for (int i = 0; i < window.rank; ++i) {
    window.axes[i].before = static_cast<int32_t>(pads[2 * i + 2]);
    window.axes[i].after = static_cast<int32_t>(pads[2 * i + 3]);
  }
  return pad->inputs[0];
}

}  // namespace

void fuse_dilation(Rewriter& graph, const Node& node) {
  const Node* conv =
      node.op == Op::BatchToSpaceND ? exclusive_conv(graph, node.inputs[0]) : nullptr;
  const Node* spread =
      conv != nullptr ? graph.producer(conv->inputs[0], Op::SpaceToBatchND) : nullptr;
  if (spread == nullptr) return;
  auto params = conv->params.as<rt::ConvParams>();
  const int rank = params.window.rank;
  const std::vector<int64_t> block = small_numbers(graph[spread->inputs[1]], rank);
  const std::vector<int64_t> pads = small_numbers(graph[spread->inputs[2]], 2 * rank);
  const std::vector<int64_t> crops = small_numbers(graph[node.inputs[2]], 2 * rank);
  if (block.empty() || pads.empty() || crops.empty() || !is_unpadded(params.window) ||
      block != small_numbers(graph[node.inputs[1]], rank)) {
    return;
  }
  for (int i = 0; i < rank; ++i) {
    rt::WindowParams::Axis& axis = params.window.axes[i];
    if (axis.stride != 1 || axis.dilation != 1) return;
    axis.dilation = static_cast<int32_t>(block[i]);
    axis.before = static_cast<int32_t>(pads[2 * i] - crops[2 * i]);
    axis.after = static_cast<int32_t>(pads[2 * i + 1] - crops[2 * i + 1]);
    if (axis.before < 0 || axis.after < 0) return;
  }
  GraphBuilder out = graph.builder_at(node, *conv);
  graph.replace(node, {out.emit(Op::Conv, {spread->inputs[0], conv->inputs[1]}, params)});
}

void fuse_padding(Rewriter& graph, const Node& node) {
  if (node.op == Op::Conv) {
    auto params = node.params.as<rt::ConvParams>();
    const std::optional<ValueId> x = absorb_pad(graph, node, params.window);
    if (!x) return;
    graph.replace(node,
                  {graph.builder_at(node, node).emit(Op::Conv, {*x, node.inputs[1]}, params)});
  } else if (node.op == Op::QConv) {
    auto params = node.params.as<rt::QConvParams>();
    const std::optional<ValueId> x =
        absorb_pad(graph, node, params.window, params.gemm.input_zero_point);
    if (!x) return;
    std::vector<ValueId> inputs = node.inputs;
    inputs[0] = *x;
    graph.replace(node, {graph.builder_at(node, node).emit(Op::QConv, inputs, params)});
  } else if (node.op == Op::QMaxPool && node.type == DType::i8) {
    // The lowest value takes no part, as long as each window also has a real pixel.
    auto params = node.params.as<rt::QPoolParams>();
    const std::optional<ValueId> x = absorb_pad(graph, node, params.window, INT8_MIN);
    if (!x || !rt::always_meets_input(params.window)) return;
    graph.replace(node, {graph.builder_at(node, node).emit(node.op, {*x}, params)});
  } else if (node.op == Op::MaxPool || node.op == Op::AvgPool) {
    auto params = node.params.as<rt::PoolParams>();
    const std::optional<ValueId> x = absorb_pad(graph, node, params.window);
    if (!x || params.channel_window > 1) return;
    params.pads_with_zeros = 1;
    graph.replace(node, {graph.builder_at(node, node).emit(node.op, {*x}, params)});
  }
}

}  // namespace forge::compiler
