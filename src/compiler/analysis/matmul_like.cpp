#include "compiler/analysis/matmul_like.h"

#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

std::optional<MatMulLike> of_matmul(const Node& node, const Shape& weights) {
  if (weights.rank != 2) return std::nullopt;
  if (node.params.as<rt::MatMulParams>().transpose_b != 0) {
    return MatMulLike{weights, 2, 2, weights[0], {weights[0], 1}};
  }
  return MatMulLike{weights, 2, 2, weights[1], {weights[1]}};
}

std::optional<MatMulLike> of_conv(const Node& node, const Shape& weights, const Value& output) {
  const auto params = node.params.as<rt::ConvParams>();
  const int rank = params.window.rank + 2;
  if (weights.rank != rank) return std::nullopt;
  const Dim input_channels = weights[rank - 2];
  const Dim output_channels = weights.back();
  if (node.op == Op::Conv) {
    if (params.depthwise != 0)
      return MatMulLike{
          weights, 2, rank, input_channels * output_channels, {input_channels, output_channels}};
    return MatMulLike{weights, 2, rank, output_channels, {output_channels}};
  }
  // TensorFlow's own kernel for the processor takes no groups, so unknown sizes mean none.
  const bool grouped = output.shape && !rt::may_equal(output.shape->back(), input_channels);
  if (grouped || params.depthwise != 0) return std::nullopt;
  return MatMulLike{weights, 3, rank, input_channels, {input_channels, 1}};
}

}  // namespace

std::optional<MatMulLike> as_matmul_like(const Graph& graph, const Node& node) {
  if (node.op != Op::Conv && node.op != Op::ConvTranspose && node.op != Op::MatMul)
    return std::nullopt;
  const Value& weights = graph[node.inputs[1]];
  const Value& output = graph[node.outputs[0]];
  if (node.type != DType::f32 || !weights.shape || !weights.shape->is_known() ||
      weights.shape->count() == 0 || weights.shape->count() > INT32_MAX) {
    return std::nullopt;
  }
  std::optional<MatMulLike> matmul = node.op == Op::MatMul ? of_matmul(node, *weights.shape)
                                                           : of_conv(node, *weights.shape, output);
  if (matmul && output.shape) matmul->min_rank = output.shape->rank;
  return matmul;
}

}  // namespace forge::compiler
