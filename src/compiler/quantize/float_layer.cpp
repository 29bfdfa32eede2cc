#include "compiler/quantize/float_layer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/analysis/matmul_like.h"
#include "compiler/integer/integer_rules.h"
#include "compiler/integer/tabulate.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

Array with_matrices_transposed(const Array& matrices) {
  Shape shape = matrices.shape();
  const Dim rows = shape[shape.rank - 2];
  const Dim columns = shape.back();
  std::swap(shape[shape.rank - 2], shape[shape.rank - 1]);
  const float* from = matrices.elements<float>().data();
  std::vector<float> to(matrices.count());
  for (Dim first = 0; first < matrices.count(); first += rows * columns) {
    for (Dim row = 0; row < rows; ++row) {
      for (Dim column = 0; column < columns; ++column) to[first + column * rows + row] = *from++;
    }
  }
  return Array::of(DType::f32, shape, to);
}

// Gives it the layout of the integer layers. False if they do not take it.
bool arrange_filter(const Graph& graph, const Node& node, FloatWeights& weights) {
  if (node.op == Op::MatMul) {
    const auto params = node.params.as<rt::MatMulParams>();
    if (params.transpose_b != 0) weights.filter = with_matrices_transposed(weights.filter);
    return params.transpose_a == 0;
  }
  const auto params = node.params.as<rt::ConvParams>();
  const Shape& input = *graph[node.inputs[0]].shape;
  Shape shape = weights.filter.shape();
  if (node.op == Op::ConvTranspose) {
    if (!can_split_transpose(params.window, shape, input, *graph[node.outputs[0]].shape))
      return false;
    weights.filter = with_matrices_transposed(weights.filter);
    weights.taps_met = 1.0 / params.window.axes[0].stride / params.window.axes[1].stride;
    return true;
  }
  if (params.depthwise != 0) shape[shape.rank - 1] *= std::exchange(shape[shape.rank - 2], 1);
  weights.filter = weights.filter.reshaped(shape);
  weights.groups = input.back() / weights.group_inputs();
  return true;
}

}  // namespace

FloatLayerReader::FloatLayerReader(const Graph& graph) : graph_(graph) {
  const auto is_known = [&](ValueId id) { return graph[id].constant || derived_.contains(id); };
  for (const Block* block : {&graph.prepare, &graph.main}) {
    for (const Node& node : block->nodes) {
      if (node.outputs.size() == 1 && node.blocks.empty() && !has_trait(node.op, rt::kEffect) &&
          node.op != Op::Custom && node.op != Op::DynamicCustom &&
          std::ranges::all_of(node.inputs, is_known)) {
        derived_[node.outputs[0]] = &node;
      }
    }
  }
}

std::optional<Array> FloatLayerReader::evaluate(ValueId value) const {
  const auto found = derived_.find(value);
  if (found == derived_.end()) return graph_[value].constant;
  std::vector<Array> inputs;
  for (const ValueId input : found->second->inputs) {
    const std::optional<Array> array = evaluate(input);
    if (!array) return std::nullopt;
    inputs.push_back(*array);
  }
  return evaluate_on(graph_, *found->second, inputs);
}

std::optional<Array> FloatLayerReader::finite_constant(ValueId value) const {
  std::optional<Array> array = evaluate(value);
  const auto is_finite = [](float element) { return std::isfinite(element); };
  if (array && !std::ranges::all_of(array->elements<float>(), is_finite)) array.reset();
  return array;
}

std::optional<FloatWeights> FloatLayerReader::weights_of(const Node& node) const {
  const std::optional<MatMulLike> matmul = as_matmul_like(graph_, node);
  if (!matmul) return std::nullopt;
  const Value& input = graph_[node.inputs[0]];
  if (input.is_fixed() || derived_.contains(node.inputs[0]) || !input.shape ||
      input.shape->rank < 2 || !graph_[node.outputs[0]].shape) {
    return std::nullopt;
  }
  const std::optional<Array> filter = finite_constant(node.inputs[1]);
  if (!filter || (node.op != Op::MatMul && input.shape->back() < 1)) return std::nullopt;

  FloatWeights weights = {*filter, std::vector<float>(matmul->channels)};
  if (node.inputs.size() > matmul->operands) {
    const std::optional<Array> bias = finite_constant(node.inputs[matmul->operands]);
    if (!bias || bias->count() != matmul->channels) return std::nullopt;
    std::ranges::copy(bias->elements<float>(), weights.bias.begin());
  }
  if (!arrange_filter(graph_, node, weights)) return std::nullopt;
  return weights;
}

}  // namespace forge::compiler
