// Puts float32 convolutions and matrix products on the tuned path. Their weights go through
// PackPanels, which is folded if they are constant, and otherwise runs with the model.
#include <algorithm>

#include "compiler/passes.h"
#include "compiler/product.h"
#include "compiler/sensitivity.h"
#include "compiler/trained_weights.h"
#include "graph/permutation.h"
#include "graph/rewriter.h"
#include "runtime/kernels/product_params.h"
#include "runtime/tuned/narrow.h"
#include "runtime/tuned/sliding.h"

namespace forge::compiler {
namespace {

ValueId packed(Emitter& out, ValueId weights, int32_t transposed = 0) {
  return out.emit("PackPanels", {weights}, rt::PackParams{transposed});
}

rt::PackedSize packed_size(Dim depth, Dim columns) {
  return {static_cast<int32_t>(depth), static_cast<int32_t>(columns), 0};
}

// The two operands, and then the node's own bias and residual.
std::vector<ValueId> with_epilogue(Emitter& out, const Node& node, const Product& product,
                                   std::vector<ValueId> inputs) {
  for (size_t i = product.operands; i < node.inputs.size(); ++i) {
    inputs.push_back(i == product.operands ? packed(out, node.inputs[i]) : node.inputs[i]);
  }
  return inputs;
}

rt::ConvParams sized_params(const Node& node, const Product& product) {
  auto params = node.params.as<rt::ConvParams>();
  for (int i = 0; i < params.window.rank; ++i) {
    params.window.axes[i].size = static_cast<int32_t>(product.weights[i]);
  }
  params.packed = packed_size(product.weights[params.window.rank], product.channels);
  return params;
}

// Whether it might gain. The kernel decides once it knows the image's size.
bool suits_winograd(const rt::ConvParams& params) {
  constexpr int32_t kFewestChannels = 8;
  const std::span axes(params.window.axes, params.window.rank);
  return axes.size() <= 2 && params.packed.depth >= kFewestChannels &&
         params.packed.columns >= kFewestChannels &&
         std::ranges::all_of(axes, [](const auto& axis) { return axis.stride == 1; }) &&
         std::ranges::any_of(axes, [](const auto& axis) { return axis.size >= 3; });
}

bool slides(const rt::ConvParams& params) {
  const rt::WindowParams::Axis& across = params.window.axes[1];
  return params.window.rank == 2 &&
         rt::can_slide(params.window.axes[0].size, across.size, across.stride, across.dilation);
}

// A dot product must be long enough to repay adding up its lanes.
bool is_narrow(const rt::ConvParams& params) {
  constexpr Dim kShortestRun = 8;
  constexpr Dim kLeastDepth = 16;
  const std::span axes(params.window.axes, params.window.rank);
  Dim depth = params.packed.depth;
  const Dim run = axes.back().dilation == 1 ? depth * axes.back().size : depth;
  for (const auto& axis : axes) depth *= axis.size;
  return params.packed.columns <= rt::kNarrowColumns && run >= kShortestRun &&
         depth >= kLeastDepth * params.packed.columns;
}

// Two kernels serve every convolution, and the others are more code for more speed.
const char* conv_kernel(const rt::ConvParams& params, bool depthwise, Goal goal,
                        bool tolerates_winograd) {
  const char* general = depthwise ? "PackedDepthwiseConv" : "PackedConv";
  if (goal == Goal::size) return general;
  if (depthwise) return slides(params) ? "SlidingConv" : general;
  if (is_narrow(params)) return "NarrowConv";
  return tolerates_winograd && suits_winograd(params) ? "WinogradConv" : general;
}

ValueId pack_conv(Emitter& out, const Node& node, const Product& product, Goal goal,
                  const Sensitivity& sensitivity) {
  rt::ConvParams params = sized_params(node, product);
  const std::optional<Shape>& input = out.graph()[node.inputs[0]].shape;
  // Free channels are below 1 too. PackedConv copes with however many groups they make.
  bool depthwise = params.packed.depth == 1 && input && input->back() > 1;
  if (params.depthwise != 0) {
    depthwise = params.packed.depth > 1;
    params.packed.channels = params.packed.depth;
    params.packed.depth = 1;
  }
  // Winograd's method gives no exact sums, and equal windows do not give equal ones.
  const bool tolerates_winograd = !sensitivity.shows_rounding(node.outputs[0]) &&
                                  has_trained_weights(out.graph(), node, product);
  const ValueId weights = packed(out, out.reshape(node.inputs[1], {-1, product.channels}));
  return out.emit(conv_kernel(params, depthwise, goal, tolerates_winograd),
                  with_epilogue(out, node, product, {node.inputs[0], weights}), params);
}

ValueId pack_conv_transpose(Emitter& out, const Node& node, const Product& product) {
  const Dim depth = product.weights.back();
  rt::MatMulParams spread{};
  spread.batched = 1;
  spread.packed = packed_size(depth, product.weights.count() / depth);
  const ValueId patches =
      out.emit("PackedMatMul", {node.inputs[0], packed(out, node.inputs[1], 1)}, spread);
  return out.emit("SumPatches", with_epilogue(out, node, product, {patches, node.inputs[2]}),
                  sized_params(node, product));
}

// The tiles read rows of a. None if it is transposed and its rank is unknown.
std::optional<ValueId> left_by_rows(Rewriter& graph, const Node& node, rt::MatMulParams& params) {
  if (params.transpose_a == 0) return node.inputs[0];
  const int rank = params.batched != 0 ? graph.rank(node.inputs[0]) : 2;
  if (rank < 2) return std::nullopt;
  Permutation swapped = identity_permutation(rank);
  std::swap(swapped[rank - 2], swapped[rank - 1]);
  params.transpose_a = 0;
  return graph.emitter_at(node, node).transpose(node.inputs[0], swapped);
}

void pack_matmul(Rewriter& graph, const Node& node, const std::optional<Product>& product) {
  auto params = node.params.as<rt::MatMulParams>();
  const std::optional<ValueId> a = left_by_rows(graph, node, params);
  if (!a) return;
  Emitter out = graph.emitter_at(node, node);
  if (!product) {
    graph.replace(node, {out.emit("BatchedMatMul", {*a, node.inputs[1]}, params)});
    return;
  }
  params.packed = packed_size(product->weights.count() / product->channels, product->channels);
  const ValueId b = packed(out, node.inputs[1], params.transpose_b);
  const bool activates = params.activation.function != rt::ActivationFunction::none;
  graph.replace(node, {out.emit(activates ? "ActivatedMatMul" : "PackedMatMul",
                                with_epilogue(out, node, *product, {*a, b}), params)});
}

void pack_node(Rewriter& graph, const Node& node, Goal goal, const Sensitivity& sensitivity) {
  const std::optional<Product> product = as_product(graph.graph(), node);
  if (node.op == "MatMul" && node.type == DType::f32) {
    pack_matmul(graph, node, product);
  } else if (product) {
    Emitter out = graph.emitter_at(node, node);
    graph.replace(node, {node.op == "Conv" ? pack_conv(out, node, *product, goal, sensitivity)
                                           : pack_conv_transpose(out, node, *product)});
  }
}

}  // namespace

void pack(Graph& graph, Goal goal, const Sensitivity& sensitivity) {
  Rewriter::apply(graph, [&](Rewriter& rewriter, const Node& node) {
    pack_node(rewriter, node, goal, sensitivity);
  });
}

}  // namespace forge::compiler
