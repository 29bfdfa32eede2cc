// Puts float32 convolutions and matrix multiplications on the microkernels. Their weights go
// through PackPanels, which is folded if they are constant, and otherwise runs with the model.
#include <algorithm>

#include "compiler/analysis/matmul_like.h"
#include "compiler/analysis/trained_weights.h"
#include "compiler/passes.h"
#include "graph/permutation.h"
#include "graph/rewriter.h"
#include "runtime/microkernels/narrow.h"
#include "runtime/microkernels/sliding.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

ValueId packed(GraphBuilder& out, ValueId weights, int32_t transposed = 0) {
  return out.emit(Op::PackPanels, {weights}, rt::PackParams{transposed});
}

rt::PackedSize packed_size(Dim k, Dim n) {
  return {static_cast<int32_t>(k), static_cast<int32_t>(n), 0};
}

// The two operands, and then the node's own bias and residual.
std::vector<ValueId> with_epilogue(GraphBuilder& out, const Node& node, const MatMulLike& matmul,
                                   std::vector<ValueId> inputs) {
  for (size_t i = matmul.operands; i < node.inputs.size(); ++i) {
    inputs.push_back(i == matmul.operands ? packed(out, node.inputs[i]) : node.inputs[i]);
  }
  return inputs;
}

rt::ConvParams sized_params(const Node& node, const MatMulLike& matmul) {
  auto params = node.params.as<rt::ConvParams>();
  for (int i = 0; i < params.window.rank; ++i) {
    params.window.axes[i].size = static_cast<int32_t>(matmul.weights[i]);
  }
  params.packed = packed_size(matmul.weights[params.window.rank], matmul.channels);
  return params;
}

// Whether it might gain. The kernel decides once it knows the image's size.
bool suits_winograd(const rt::ConvParams& params) {
  constexpr int32_t kMinChannels = 8;
  const std::span axes(params.window.axes, params.window.rank);
  return axes.size() <= 2 && params.packed.k >= kMinChannels && params.packed.n >= kMinChannels &&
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
  constexpr Dim kMinDotProductLength = 8;
  constexpr Dim kMinKPerColumn = 16;
  const std::span axes(params.window.axes, params.window.rank);
  Dim k = params.packed.k;
  const Dim contiguous = axes.back().dilation == 1 ? k * axes.back().size : k;
  for (const auto& axis : axes) k *= axis.size;
  return params.packed.n <= rt::kMaxNarrowChannels && contiguous >= kMinDotProductLength &&
         k >= kMinKPerColumn * params.packed.n;
}

// Two kernels serve every convolution, and the others are more code for more speed.
Op conv_kernel(const rt::ConvParams& params, Dim groups, const Options& options,
               bool tolerates_winograd) {
  const bool depthwise = groups > 1 && params.packed.k == 1;
  const Op general = depthwise ? Op::PackedDepthwiseConv : Op::PackedConv;
  if (options.goal == Goal::size) return general;
  if (depthwise) return slides(params) ? Op::SlidingConv : general;
  if (groups > 1 && !options.uses_older_kernels) return Op::GroupedConv;
  if (is_narrow(params)) return Op::NarrowConv;
  return tolerates_winograd && suits_winograd(params) ? Op::WinogradConv : general;
}

ValueId pack_conv(GraphBuilder& out, const Node& node, const MatMulLike& matmul,
                  const Options& options) {
  rt::ConvParams params = sized_params(node, matmul);
  const std::optional<Shape>& input = out.graph()[node.inputs[0]].shape;
  // Free channels are below 1 too. PackedConv copes with however many groups they make.
  Dim groups = input && params.packed.k > 0 ? input->back() / params.packed.k : 0;
  if (params.depthwise != 0) {
    groups = params.packed.k;
    params.packed.channels = params.packed.k;
    params.packed.k = 1;
  }
  // Winograd's method gives no exact sums, and equal windows do not give equal ones.
  const bool tolerates_winograd = !out.graph()[node.outputs[0]].shows_rounding &&
                                  has_trained_weights(out.graph(), node, matmul);
  const ValueId weights = packed(out, out.reshape(node.inputs[1], {-1, matmul.channels}));
  return out.emit(conv_kernel(params, groups, options, tolerates_winograd),
                  with_epilogue(out, node, matmul, {node.inputs[0], weights}), params);
}

ValueId pack_conv_transpose(GraphBuilder& out, const Node& node, const MatMulLike& matmul) {
  const Dim k = matmul.weights.back();
  rt::MatMulParams spread{};
  spread.batched = 1;
  spread.packed = packed_size(k, matmul.weights.count() / k);
  const ValueId patches =
      out.emit(Op::PackedMatMul, {node.inputs[0], packed(out, node.inputs[1], 1)}, spread);
  return out.emit(Op::SumPatches, with_epilogue(out, node, matmul, {patches, node.inputs[2]}),
                  sized_params(node, matmul));
}

// The tiles read rows of a. None if it is transposed and its rank is unknown.
std::optional<ValueId> left_by_rows(Rewriter& graph, const Node& node, rt::MatMulParams& params) {
  if (params.transpose_a == 0) return node.inputs[0];
  const int rank = params.batched != 0 ? graph.rank(node.inputs[0]) : 2;
  if (rank < 2) return std::nullopt;
  Permutation swapped = identity_permutation(rank);
  std::swap(swapped[rank - 2], swapped[rank - 1]);
  params.transpose_a = 0;
  return graph.builder_at(node, node).transpose(node.inputs[0], swapped);
}

void pack_matmul(Rewriter& graph, const Node& node, const std::optional<MatMulLike>& matmul) {
  auto params = node.params.as<rt::MatMulParams>();
  const std::optional<ValueId> a = left_by_rows(graph, node, params);
  if (!a) return;
  GraphBuilder out = graph.builder_at(node, node);
  if (!matmul) {
    graph.replace(node, {out.emit(Op::BatchedMatMul, {*a, node.inputs[1]}, params)});
    return;
  }
  params.packed = packed_size(matmul->weights.count() / matmul->channels, matmul->channels);
  const ValueId b = packed(out, node.inputs[1], params.transpose_b);
  const bool activates = params.activation.function != rt::ActivationFunction::none;
  graph.replace(node, {out.emit(activates ? Op::ActivatedMatMul : Op::PackedMatMul,
                                with_epilogue(out, node, *matmul, {*a, b}), params)});
}

// Whether it is a large product with a few vectors, and its right operand is computed. Packing that
// on each run would take longer than multiplying it as it lies.
bool is_thin_product(const Graph& graph, const Node& node) {
  constexpr Dim kMaxVectors = 3;
  constexpr Dim kMinElements = 32 * 1024;
  const Value& a = graph[node.inputs[0]];
  const Value& b = graph[node.inputs[1]];
  const std::optional<Shape>& output = graph[node.outputs[0]].shape;
  if (b.is_fixed() || !a.shape || !b.shape || !output || output->rank < 2) return false;
  const auto is_few = [](Dim size) { return rt::is_known(size) && size <= kMaxVectors; };
  return (is_few(output->back()) && a.shape->count() >= kMinElements) ||
         (is_few((*output)[output->rank - 2]) && b.shape->count() >= kMinElements);
}

void pack_node(Rewriter& graph, const Node& node, const Options& options) {
  const std::optional<MatMulLike> matmul = as_matmul_like(graph.graph(), node);
  if (node.op == Op::MatMul && node.type == DType::f32) {
    const bool may_stay = options.goal == Goal::speed && !options.uses_older_kernels;
    if (!may_stay || !is_thin_product(graph.graph(), node)) pack_matmul(graph, node, matmul);
  } else if (matmul) {
    GraphBuilder out = graph.builder_at(node, node);
    graph.replace(node, {node.op == Op::Conv ? pack_conv(out, node, *matmul, options)
                                             : pack_conv_transpose(out, node, *matmul)});
  }
}

}  // namespace

// PackPanels stays in the Program where the weights are not constants.
std::vector<Op> packed_forms(const Node& node) {
  using enum Op;
  if (node.type != DType::f32) return {};
  if (node.op == ConvTranspose) return {PackPanels, PackedMatMul, SumPatches};
  if (node.op == Conv && node.params.as<rt::ConvParams>().depthwise != 0) {
    return {PackPanels, PackedDepthwiseConv, SlidingConv, PackedConv, ConvChain};
  }
  if (node.op == Conv) return {PackPanels, PackedConv, WinogradConv, NarrowConv, GroupedConv};
  if (node.op != MatMul) return {};
  std::vector<Op> forms = {PackPanels, PackedMatMul, ActivatedMatMul, BatchedMatMul, Transpose};
  if (node.params.as<rt::MatMulParams>().batched != 0) forms.push_back(Attention);
  return forms;
}

Op older_conv_kernel(const Node& grouped) {
  return conv_kernel(grouped.params.as<rt::ConvParams>(), 1, {}, true);
}

void pack(Graph& graph, const Options& options) {
  Rewriter::apply(
      graph, [&](Rewriter& rewriter, const Node& node) { pack_node(rewriter, node, options); });
}

}  // namespace forge::compiler
