#include "compiler/quantize/steps.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/analysis/elementwise.h"
#include "compiler/integer/qdq_operands.h"
#include "compiler/integer/tabulate.h"
#include "compiler/quantize/float_layer.h"
#include "runtime/params/elementwise_params.h"
#include "runtime/params/image_params.h"
#include "runtime/params/integer_layer_params.h"

namespace forge::compiler {
namespace {

// A larger window averages so much that its result is worth a finer scale.
constexpr Dim kMaxBlendedPixels = 9;
// QResizeBilinear places pixels in 1,024ths, and starts at half a step.
constexpr Dim kResizeSubpixels = 512;

Op op_of(rt::ActivationFunction function) {
  using enum rt::ActivationFunction;
  static const std::map<rt::ActivationFunction, Op> ops = {
      {leaky_relu, Op::LeakyRelu}, {elu, Op::Elu},   {sigmoid, Op::Sigmoid},      {tanh, Op::Tanh},
      {swish, Op::Swish},          {gelu, Op::Gelu}, {hard_swish, Op::HardSwish}, {mish, Op::Mish},
      {gelu_tanh, Op::GeluTanh}};
  return ops.at(function);
}

// A layer as the bare product with its bias, and then a node for each thing that it had taken in.
template <typename LayerParams>
std::vector<Node> unfused(Graph& graph, const Node& layer) {
  auto params = layer.params.as<LayerParams>();
  const rt::Clamp clamp = std::exchange(params.clamp, {});
  const rt::Activation activation = std::exchange(params.activation, {});
  const size_t with_bias = layer.op == Op::ConvTranspose ? 4 : 3;
  std::vector<ValueId> inputs = layer.inputs;
  inputs.resize(std::min(inputs.size(), with_bias));

  std::vector<Node> nodes;
  GraphBuilder out(graph, nodes, layer.origin);
  ValueId y = out.emit(layer.op, inputs, params);
  graph[y].shape = graph[layer.outputs[0]].shape;
  if (layer.inputs.size() > with_bias) y = out.emit(Op::Add, {y, layer.inputs.back()});
  if (clamp.active != 0) {
    y = out.emit(Op::ClipByValue,
                 {y, out.scalar(DType::f32, clamp.low), out.scalar(DType::f32, clamp.high)});
  }
  if (activation.function == rt::ActivationFunction::leaky_relu) {
    out.emit(Op::LeakyRelu, {y}, rt::LeakyReluParams{activation.slope});
  } else if (activation.function != rt::ActivationFunction::none) {
    out.emit(op_of(activation.function), {y});
  }
  nodes.back().outputs = layer.outputs;
  return nodes;
}

// QResizeBilinear's coordinates are in fixed point, so any other step would drift along a row.
bool has_exact_steps(const Graph& graph, const Node& resize) {
  const std::optional<Shape>& from = graph[resize.inputs[0]].shape;
  const std::optional<Shape>& to = graph[resize.outputs[0]].shape;
  const Dim ends = resize.params.as<rt::ResizeParams>().align_corners != 0 ? 1 : 0;
  const auto is_exact = [&](int axis) {
    return (*from)[axis] > 0 && (*to)[axis] > 1 &&
           ((*from)[axis] - ends) * kResizeSubpixels % ((*to)[axis] - ends) == 0;
  };
  return from && to && is_exact(1) && is_exact(2);
}

Role role_of_average_pool(const Node& pool) {
  const auto params = pool.params.as<rt::PoolParams>();
  if (params.channel_window > 1) return Role::other;
  const bool is_small =
      params.pads_with_zeros == 0 && rt::always_meets_input(params.window) &&
      Dim{params.window.axes[0].size} * params.window.axes[1].size <= kMaxBlendedPixels;
  return is_small ? Role::blend : Role::average;
}

class StepFinder {
 public:
  explicit StepFinder(Graph& graph) : graph_(graph), layers_(graph) {}

  std::vector<Step> run() {
    for (const Node& node : graph_.main.nodes) {
      std::optional<FloatWeights> weights = layers_.weights_of(node);
      if (!weights) {
        add(node);
        continue;
      }
      const std::vector<Node> parts = node.op == Op::MatMul
                                          ? unfused<rt::MatMulParams>(graph_, node)
                                          : unfused<rt::ConvParams>(graph_, node);
      steps_.push_back({.node = parts[0],
                        .role = Role::layer,
                        .operands = {node.inputs[0]},
                        .weights = std::move(weights),
                        .fused = node,
                        .followers = parts.size() - 1});
      for (const Node& follower : std::span(parts).subspan(1)) add(follower);
    }
    return std::move(steps_);
  }

 private:
  void add(const Node& node) {
    Step step = {node};
    const auto is_float32 = [&](ValueId id) { return graph_[id].dtype == DType::f32; };
    if (node.type == DType::f32 && !node.inputs.empty() && !node.outputs.empty() &&
        std::ranges::all_of(node.outputs, is_float32) && !take_table(step) && !take_affine(step)) {
      step.role = role_of(node);
      const bool is_pair = step.role == Role::sum || step.role == Role::product;
      step.operands = node.inputs;
      step.operands.resize(step.role == Role::concat  ? node.inputs.size() - 1
                           : step.role == Role::other ? 0
                           : is_pair                  ? 2
                                                      : 1);
    }
    if (step.role != Role::other) makers_[node.outputs[0]] = steps_.size();
    steps_.push_back(std::move(step));
  }

  Role role_of(const Node& node) const {
    // An embedding table is no activation.
    if (only_moves_elements(node) && graph_[node.inputs[0]].is_fixed()) return Role::other;
    if (only_moves_elements(node) || suits_qmax_pool(node)) return Role::move;
    switch (node.op) {
      case Op::Add:
      case Op::Sub:
        return Role::sum;
      case Op::Mul:
        return Role::product;
      case Op::Concat:
        return Role::concat;
      case Op::Mean:
        return Role::average;
      case Op::AvgPool:
        return role_of_average_pool(node);
      case Op::Pad:
        return single_float(graph_[node.inputs[2]]) == 0.F ? Role::move : Role::other;
      case Op::ResizeBilinear:
        return has_exact_steps(graph_, node) ? Role::blend : Role::other;
      default:
        return Role::other;
    }
  }

  const Step* maker(ValueId value, Role role) const {
    const auto found = makers_.find(value);
    return found != makers_.end() && steps_[found->second].role == role ? &steps_[found->second]
                                                                        : nullptr;
  }

  bool take_table(Step& step) {
    if (!has_trait(step.node.op, rt::kElementwise)) return false;
    Step table = {step.node, Role::table};
    for (const ValueId input : step.node.inputs) {
      if (single_float(graph_[input])) continue;
      const Step* earlier = maker(input, Role::table);
      const ValueId source = earlier != nullptr ? earlier->source : input;
      if (!table.operands.empty() && source != table.source) return false;
      table.source = source;
      table.operands.push_back(input);
    }
    const Value& source = graph_[table.source];
    if (table.operands.empty() || source.dtype != DType::f32 || source.is_fixed() ||
        !source.shape || source.shape != graph_[step.node.outputs[0]].shape) {
      return false;
    }
    const Array one = Array::scalar(DType::f32, 1).reshaped({1});
    const std::optional<Array> result = evaluate_table(graph_, table, one, tables_of_one_);
    if (!result) return false;
    tables_of_one_[step.node.outputs[0]] = *result;
    step = std::move(table);
    return true;
  }

  // Its weights are those of a depthwise convolution with a window of one pixel.
  bool take_affine(Step& step) const {
    const Node& node = step.node;
    if (!is_one_of(node.op, {Op::Add, Op::Sub, Op::Mul, Op::RealDiv})) return false;
    const bool is_constant_first = graph_[node.inputs[0]].constant.has_value();
    const std::optional<Array>& constant = graph_[node.inputs[is_constant_first ? 0 : 1]].constant;
    const ValueId x = node.inputs[is_constant_first ? 1 : 0];
    const std::optional<Shape>& shape = graph_[x].shape;
    if (!constant || !shape || (shape->rank != 3 && shape->rank != 4) || shape->back() < 2 ||
        constant->count() != shape->back() ||
        varying_axis(constant->shape(), shape->rank) != shape->rank - 1 ||
        (node.op == Op::RealDiv && is_constant_first)) {
      return false;
    }

    const Dim channels = shape->back();
    const Step* earlier = maker(x, Role::channel_affine);
    std::vector<float> scales(channels, 1);
    std::vector<float> offsets(channels, 0);
    if (earlier != nullptr) {
      std::ranges::copy(earlier->weights->filter.elements<float>(), scales.begin());
      offsets = earlier->weights->bias;
    }
    for (Dim i = 0; i < channels; ++i) {
      const float number = constant->elements<float>()[i];
      float factor = node.op == Op::Mul ? number : node.op == Op::RealDiv ? 1 / number : 1;
      float term = node.op == Op::Add ? number : 0;
      if (node.op == Op::Sub) {
        factor = is_constant_first ? -1 : 1;
        term = is_constant_first ? number : -number;
      }
      scales[i] *= factor;
      offsets[i] = offsets[i] * factor + term;
      if (!std::isfinite(scales[i]) || !std::isfinite(offsets[i])) return false;
    }
    const Shape filter = shape->rank == 3 ? Shape{1, 1, channels} : Shape{1, 1, 1, channels};
    step = {node,
            Role::channel_affine,
            {x},
            earlier != nullptr ? earlier->source : x,
            FloatWeights{Array::of(DType::f32, filter, scales), offsets, channels}};
    return true;
  }

  Graph& graph_;
  FloatLayerReader layers_;
  std::vector<Step> steps_;
  std::map<ValueId, size_t> makers_;
  std::map<ValueId, Array> tables_of_one_;  // which show that they can be evaluated
};

}  // namespace

std::vector<Step> find_steps(Graph& graph) {
  return StepFinder(graph).run();
}

std::optional<Array> evaluate_table(const Graph& graph, const Step& table, const Array& source,
                                    const std::map<ValueId, Array>& tables) {
  std::vector<Array> inputs;
  for (const ValueId input : table.node.inputs) {
    const std::optional<Array>& constant = graph[input].constant;
    inputs.push_back(constant                ? constant->reshaped({})
                     : input == table.source ? source
                                             : tables.at(input));
  }
  // Fused activations, such as Swish, have no float64 kernel.
  const std::optional<Array> results = evaluate_on(graph, table.node, inputs);
  return results ? results : run_reference(graph, table.node, inputs);
}

}  // namespace forge::compiler
