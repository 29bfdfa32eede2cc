// Each rule has the conditions of TensorFlow 2.19's. They look at the ops that the file holds, and
// not at those that other ops are lowered to. They run before anything is folded, as a size or a
// variable that forge knows is no constant to TensorFlow.
#include "import/tensorflow/convert/grappler.h"

#include <algorithm>

#include "graph/rewriter.h"

namespace forge::tensorflow {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_among(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_written_as(const Node* node, Names ops) {
  return node != nullptr && !node->refusal && is_among(node->origin.op, ops);
}

// For the ops whose kernel has their name.
bool is_op(const Node* node, Names ops) {
  return is_written_as(node, ops) && name_of(node->op) == node->origin.op;
}

const Node* sole_producer(const Rewriter& graph, ValueId value) {
  return graph.has_one_use(value) ? graph.producer(value) : nullptr;
}

bool is_literal(const Rewriter& graph, ValueId value) {
  const Node* cast = graph.producer(value);
  return graph[is_written_as(cast, {"Cast"}) ? cast->inputs[0] : value].constant.has_value();
}

bool is_number(const Value& value, double number) {
  return is_float(value.dtype) && value.constant && value.constant->shape().rank == 0 &&
         value.constant->number(0) == number;
}

// A division by a constant becomes a multiplication by its reciprocal, and the constants of
// consecutive sums, or of consecutive products, are combined first. So x / 255 * 255 is x.
class ConstantArithmetic {
 public:
  explicit ConstantArithmetic(bool may_combine) : may_combine_(may_combine) {}

  void operator()(Rewriter& graph, const Node& node) {
    if (node.type != DType::f32 && node.type != DType::f64) return;
    const bool scales = is_written_as(&node, {"Mul", "Div", "RealDiv"});
    if (!scales && !is_written_as(&node, {"Add", "AddV2", "Sub"})) return;
    const bool constant_first = is_literal(graph, node.inputs[0]);
    const bool divides = node.op == Op::RealDiv;
    if (constant_first == is_literal(graph, node.inputs[1]) || (divides && constant_first)) return;

    GraphBuilder out = graph.builder_at(node, node);
    const bool subtracts = node.op == Op::Sub;
    Step step{node.inputs[constant_first ? 1 : 0], node.inputs[constant_first ? 0 : 1], scales,
              subtracts && constant_first, subtracts && !constant_first};
    if (divides) step.constant = out.emit(Op::RealDiv, {out.scalar(node.type, 1), step.constant});

    const auto before = steps_.find(step.x);
    const bool combines = may_combine_ && before != steps_.end() &&
                          before->second.scales == scales && graph.has_one_use(step.x);
    if (combines) step = combine(out, before->second, step);
    steps_.emplace(node.outputs[0], step);
    if (!combines && !divides) return;
    graph.replace(node,
                  {step.negates_x ? out.emit(Op::Sub, {step.constant, step.x})
                                  : out.emit(scales ? Op::Mul : Op::Add, {step.x, step.constant})});
  }

 private:
  // x * constant, or ±x ± constant.
  struct Step {
    ValueId x;
    ValueId constant;
    bool scales;
    bool negates_x;
    bool negates_constant;
  };

  static Step combine(GraphBuilder& out, const Step& first, const Step& second) {
    const auto with_sign = [&](ValueId constant, bool negates) {
      return negates ? out.emit(Op::Neg, {constant}) : constant;
    };
    const ValueId a = with_sign(first.constant, first.negates_constant != second.negates_x);
    const ValueId b = with_sign(second.constant, second.negates_constant);
    return {first.x, out.emit(first.scales ? Op::Mul : Op::Add, {a, b}), first.scales,
            first.negates_x != second.negates_x, false};
  }

  bool may_combine_;
  std::unordered_map<ValueId, Step> steps_;  // by their results
};

// Gives the value of a pair of ops for which there is one more accurate op.
std::optional<ValueId> merge_functions(const Rewriter& graph, const Node& node, GraphBuilder& out) {
  const Node* inner = graph.producer(node.inputs[0]);
  if (is_op(&node, {"Log"}) && is_op(sole_producer(graph, node.inputs[0]), {"Softmax"})) {
    return out.emit(Op::LogSoftmax, inner->inputs);
  }
  if (is_op(&node, {"Log"}) && is_written_as(inner, {"Add", "AddV2"})) {
    for (int i = 0; i < 2; ++i) {
      if (is_number(graph[inner->inputs[i]], 1)) return out.emit(Op::Log1p, {inner->inputs[1 - i]});
    }
  }
  if (is_op(&node, {"Sub"}) && is_op(inner, {"Exp"}) && is_number(graph[node.inputs[1]], 1)) {
    return out.emit(Op::Expm1, inner->inputs);
  }
  if (is_written_as(&node, {"Inv", "Reciprocal"})) {
    const Node* divisor = graph.producer(node.inputs[1]);
    if (is_written_as(divisor, {node.origin.op})) return divisor->inputs[1];
  }
  return std::nullopt;
}

std::optional<ValueId> replace_power(const Rewriter& graph, const Node& node, GraphBuilder& out) {
  if (!is_op(&node, {"Pow"})) return std::nullopt;
  const ValueId base = node.inputs[0];
  const Value& exponent = graph[node.inputs[1]];
  if (is_number(exponent, 0.5)) return out.emit(Op::Sqrt, {base});
  if (is_number(exponent, -0.5)) return out.emit(Op::Rsqrt, {base});
  if (is_number(exponent, -1)) return out.emit(Op::RealDiv, {out.scalar(node.type, 1), base});
  return std::nullopt;
}

// Not (a < b) becomes b <= a, which is false for NaN.
std::optional<ValueId> invert_comparison(const Rewriter& graph, const Node& node,
                                         GraphBuilder& out) {
  const Node* inner = sole_producer(graph, node.inputs[0]);
  if (!is_op(&node, {"LogicalNot"}) ||
      !is_written_as(inner, {"Less", "LessEqual", "Greater", "GreaterEqual"})) {
    return std::nullopt;
  }
  return out.emit_as(DType::boolean, inner->op == Op::Less ? Op::LessEqual : Op::Less,
                     {inner->inputs[1], inner->inputs[0]});
}

bool is_decreasing(const Node* node) {
  return is_op(node, {"Acos", "Erfc", "Neg", "Rsqrt"});
}

bool is_increasing(const Rewriter& graph, const Node* node) {
  if (is_op(node, {"Relu", "Relu6"})) {
    // Grappler keeps these for the kernel that it fuses them into.
    return !is_written_as(
        graph.producer(node->inputs[0]),
        {"BiasAdd", "BiasAddV1", "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"});
  }
  return is_op(node, {"Acosh", "Asin",  "Asinh",    "Atan",     "Atanh", "Ceil", "Elu",  "Erf",
                      "Exp",   "Expm1", "Floor",    "Log",      "Log1p", "Rint", "Selu", "Sigmoid",
                      "Sign",  "Sinh",  "Softplus", "Softsign", "Sqrt",  "Tanh"});
}

bool may_give_nan(const Node* node) {
  return is_op(node, {"Acos", "Acosh", "Asin", "Atanh", "Log", "Log1p", "Rsqrt", "Sqrt"});
}

// An extreme is sought before the monotonic functions that lead to it. So scores that a sigmoid
// rounds to 1 are still told apart, and the largest square root is no NaN.
std::optional<ValueId> seek_extreme_first(const Rewriter& graph, const Node& node,
                                          GraphBuilder& out) {
  const bool gives_index = is_op(&node, {"ArgMax", "ArgMin"});
  if (!gives_index && !is_op(&node, {"Max", "Min", "MaxPool"})) return std::nullopt;
  std::vector<const Node*> functions;
  std::vector<ValueId> inputs = node.inputs;
  bool seeks_largest = !is_one_of(node.op, {Op::Min, Op::ArgMin});
  while (const Node* function = sole_producer(graph, inputs[0])) {
    const bool flips = is_decreasing(function) && node.op != Op::MaxPool;
    if (!flips && !is_increasing(graph, function)) break;
    seeks_largest = seeks_largest != flips;
    functions.insert(functions.begin(), function);
    inputs[0] = function->inputs[0];
  }
  if (functions.empty()) return std::nullopt;
  if (gives_index) {
    return out.emit_as(graph[node.outputs[0]].dtype, seeks_largest ? Op::ArgMax : Op::ArgMin,
                       inputs);
  }
  // Otherwise the result is the same, and an activation is better fused with the op before it.
  if (std::ranges::none_of(functions, may_give_nan)) return std::nullopt;
  const Op op = node.op == Op::MaxPool ? node.op : seeks_largest ? Op::Max : Op::Min;
  ValueId result = out.emit(op, inputs, node.params);
  for (const Node* function : functions) result = out.emit(function->op, {result});
  return result;
}

bool draws_random_numbers(const Graph& graph) {
  bool found = false;
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) found = found || has_trait(node.op, rt::kSampler);
  });
  return found;
}

}  // namespace

void apply_grappler_rewrites(Graph& graph, const std::set<std::string>& fetched) {
  // A dropout that is stripped later must still have a scale of its own.
  ConstantArithmetic constant_arithmetic(!draws_random_numbers(graph));
  Rewriter::apply(graph, [&](Rewriter& rewriter, const Node& node) {
    if (node.refusal || node.inputs.empty()) return;
    constant_arithmetic(rewriter, node);
    GraphBuilder out = rewriter.builder_at(node, node);
    std::optional<ValueId> result = merge_functions(rewriter, node, out);
    if (!result) result = replace_power(rewriter, node, out);
    if (!result && !fetched.contains(node.origin.name)) {
      result = invert_comparison(rewriter, node, out);
      if (!result) result = seek_extreme_first(rewriter, node, out);
    }
    if (result) rewriter.replace(node, {*result});
  });
}

}  // namespace forge::tensorflow
