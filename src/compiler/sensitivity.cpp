#include "compiler/sensitivity.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "compiler/catalogue.h"
#include "compiler/elementwise.h"
#include "compiler/trained_weights.h"

namespace forge::compiler {
namespace {

using Ops = std::unordered_set<std::string_view>;

// A small change of their inputs is a small change of their outputs. Any op that is not listed
// counts as a step, which costs speed alone.
bool is_smooth(const Node& node) {
  // clang-format off
  static const Ops ops = {
      // Arithmetic and activations
      "Abs", "Add", "Asinh", "Atan", "BiasAddChannelsFirst", "ClipByValue", "Cos", "Cosh", "Elu",
      "Erf", "Erfc", "Exp", "Expm1", "Gelu", "GeluTanh", "HardSwish", "LeakyRelu", "Maximum",
      "Minimum", "Mish", "Mul", "Neg", "RealDiv", "Relu", "Relu6", "Selu", "Sigmoid", "Sin", "Sinh",
      "Softplus", "Softsign", "SquaredDifference", "Sub", "Swish", "Tanh",
      "CastTo_bf16", "CastTo_f16", "CastTo_f32", "CastTo_f64", "CheckNumerics",
      // Layers
      "Attention", "AvgPool", "BlockLstm", "ChannelMoments", "Conv", "ConvTranspose",
      "CropAndResize", "CudnnRnn", "Einsum", "LRN", "LayerNorm", "LogSoftmax", "MatMul", "MaxPool",
      "MaxPoolV2", "ProjectiveTransform", "Recurrence", "ResizeArea", "ResizeBicubic",
      "ResizeBilinear", "ResizeNearestNeighbor", "ScaleAndTranslate", "Softmax",
      // Reductions
      "Cumsum", "Max", "Mean", "Min", "Prod", "SegmentMax", "SegmentMin", "SegmentSum", "Sum",
      // Moves
      "BatchToSpaceND", "BroadcastTo", "DepthToSpace", "ExtractImagePatches", "FitRows", "GatherNd",
      "MergeAxes", "MirrorPad", "Pad", "Reverse", "ReverseSequence", "Roll", "ScatterAdd",
      "ScatterUpdate", "Select", "SelectV2", "SpaceToBatchND", "SpaceToDepth", "SplitProduct",
      "StridedSliceUpdate", "Tile"};
  // clang-format on
  const rt::Kernel* kernel = kernel_of(node);
  const bool only_moves = kernel != nullptr && (kernel->traits & rt::kRearranges) != 0;
  return only_moves || ops.contains(node.op) ||
         (node.op.starts_with("List") && node.op != "ListDiff");
}

bool has_pole(const Node& node, size_t input) {
  static const Ops ops = {"Log", "Log1p", "Pow", "Rsqrt", "Sqrt"};
  return ops.contains(node.op) || (node.op == "RealDiv" && input == 1);
}

}  // namespace

Sensitivity::Sensitivity(const Graph& graph)
    : graph_(graph),
      producers_(graph.values.size()),
      uses_(count_uses(graph)),
      levels_(graph.values.size()) {
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) {
      for (const ValueId output : node.outputs) producers_[output] = &node;
      if (is_rectifier(node)) --uses_[node.inputs[0]];
    }
  });
  // Loops and variables carry values back.
  do {
    visit(graph.main);
  } while (std::exchange(changed_, false));
}

void Sensitivity::visit(const Block& block) {
  for (const Node& node : std::views::reverse(block.nodes)) {
    if (!node.blocks.empty()) {
      visit_control_flow(node);
    } else if (node.op == "AssignVariable") {
      raise(node.inputs[0], variables_);
    } else if (node.op == "ReadVariable") {
      changed_ |= levels_[node.outputs[0]] > variables_;
      variables_ = std::max(variables_, levels_[node.outputs[0]]);
    } else {
      visit_kernel(node);
    }
  }
}

void Sensitivity::visit_control_flow(const Node& node) {
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    Level level = levels_[node.outputs[i]];
    if (node.op == "Case") {
      for (const Block& branch : node.blocks) raise(branch.results[i], level);
      continue;
    }
    for (const Block& block : node.blocks) level = std::max(level, levels_[block.params[i]]);
    raise(node.inputs[i], level);
    raise(node.blocks[1].results[i], level);
  }
  for (const Block& block : node.blocks) visit(block);
}

void Sensitivity::visit_kernel(const Node& node) {
  const rt::Kernel* kernel = kernel_of(node);
  if (kernel == nullptr || (kernel->traits & rt::kShapeOnly) != 0) return;
  const Level passed = passed_level(node);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    raise(node.inputs[i], std::max(passed, own_level(node, i)));
  }
}

Sensitivity::Level Sensitivity::own_level(const Node& node, size_t input) const {
  if (has_pole(node, input)) return Level::pole;
  if (is_smooth(node) || node.op == "Assert") return Level::none;
  if (node.op == "MaxPoolWithArgmax") return Level::tie;
  const bool compares = node.op == "Equal" || node.op == "Less" || node.op == "LessEqual";
  if (compares && uses_[node.outputs[0]] == 0) return Level::none;
  const auto is_extreme = [&](ValueId value) { return is_local_extreme(value); };
  const auto is_fixed = [&](ValueId value) { return graph_[value].is_fixed(); };
  const bool seeks_peaks = compares && std::ranges::any_of(node.inputs, is_extreme) &&
                           std::ranges::none_of(node.inputs, is_fixed);
  return seeks_peaks ? Level::tie : Level::step;
}

// What the node hands on from its outputs to its inputs.
Sensitivity::Level Sensitivity::passed_level(const Node& node) const {
  Level level = Level::none;
  for (const ValueId output : node.outputs) level = std::max(level, levels_[output]);
  if (level == Level::none || level == Level::tie) return level;

  const std::optional<Product> product = as_product(graph_, node);
  if (product && has_trained_weights(graph_, node, *product)) return Level::none;
  // A norm or a variance is near zero only if all of its terms are.
  const bool is_norm = node.op == "ChannelMoments" ||
                       ((node.op == "Sum" || node.op == "Mean") && is_square(node.inputs[0]));
  return level == Level::pole && is_norm ? Level::none : level;
}

// Whether it picks between two multiples of x by the sign of x, which makes no jump at zero.
bool Sensitivity::is_rectifier(const Node& select) const {
  if (select.op != "Select" && select.op != "SelectV2") return false;
  const Node* test = producers_[select.inputs[0]];
  if (test == nullptr || (test->op != "Less" && test->op != "LessEqual")) return false;
  const auto is_zero = [&](ValueId value) { return single_float(graph_[value]) == 0.F; };
  if (std::ranges::none_of(test->inputs, is_zero)) return false;
  const ValueId x = test->inputs[is_zero(test->inputs[0]) ? 1 : 0];
  const auto is_multiple = [&](ValueId value) {
    const Node* node = producers_[value];
    return value == x || is_zero(value) ||
           (node != nullptr && node->op == "Mul" && std::ranges::count(node->inputs, x) > 0);
  };
  return is_multiple(select.inputs[1]) && is_multiple(select.inputs[2]);
}

bool Sensitivity::is_square(ValueId value) const {
  const Node* node = producers_[value];
  return node != nullptr && (node->op == "SquaredDifference" ||
                             (node->op == "Mul" && node->inputs[0] == node->inputs[1]));
}

bool Sensitivity::is_local_extreme(ValueId value) const {
  const Node* node = producers_[value];
  while (node != nullptr && (node->op == "Transpose" || node->op == "Reshape" ||
                             node->op == "Squeeze" || node->op == "Neg")) {
    node = producers_[node->inputs[0]];
  }
  return node != nullptr && (node->op.starts_with("MaxPool") || node->op == "Dilation");
}

void Sensitivity::raise(ValueId value, Level level) {
  const DType type = graph_[value].dtype;
  const bool is_rounded = is_float(type) || type == DType::c64 || type == DType::list;
  if (!is_rounded || level <= levels_[value]) return;
  levels_[value] = level;
  changed_ = true;
}

}  // namespace forge::compiler
