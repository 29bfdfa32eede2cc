#include "compiler/half/affine_steps.h"

#include <map>

#include "compiler/analysis/elementwise.h"
#include "compiler/half/half_layers.h"
#include "runtime/microkernels/half/half_output.h"

namespace forge::compiler {
namespace {

using rt::FusedElementwiseParams;
using rt::Operation;

std::optional<rt::ActivationFunction> activation_for(Operation operation) {
  using enum rt::ActivationFunction;
  static const std::map<Operation, rt::ActivationFunction> functions = {
      {Operation::leaky_relu, leaky_relu},
      {Operation::sigmoid, sigmoid},
      {Operation::tanh, tanh},
      {Operation::swish, swish},
      {Operation::hard_swish, hard_swish},
      {Operation::gelu, gelu},
      {Operation::gelu_tanh, gelu_tanh}};
  const auto found = functions.find(operation);
  return found != functions.end() ? std::optional(found->second) : std::nullopt;
}

class AffineWriter {
 public:
  AffineWriter(const Graph& graph, const Shape& shape) : graph_(graph), shape_(shape) {}

  std::vector<AffineStep> steps() const { return fits_ ? steps_ : std::vector<AffineStep>(); }

  AffineOperand operand(ValueId id) const {
    if (const std::optional<float> number = single_float(graph_[id])) return {.number = *number};
    return {.kind = AffineOperand::Kind::value, .index = id};
  }

  // Gives its result. As in a Formula, no result is used twice.
  AffineOperand add(const rt::Function& function, std::span<const AffineOperand> in) {
    const AffineOperand one{.number = 1};
    const AffineOperand minus_one{.number = -1};
    switch (function.operation) {
      case Operation::multiply_add:
        return clamped(product_sum(in[0], in[1], in[2]), function);
      case Operation::add:
        return is_whole(in[0]) ? product_sum(in[0], one, in[1]) : product_sum(in[1], one, in[0]);
      case Operation::subtract:
        if (in[1].kind == AffineOperand::Kind::number)
          return product_sum(in[0], one, {.number = -in[1].number});
        return product_sum(in[1], minus_one, in[0]);
      case Operation::multiply:
        return product_sum(in[0], in[1], {});
      case Operation::negate:
        return product_sum(in[0], minus_one, {});
      case Operation::clamp:
        return clamped(in[0], function);
      default:
        return activated(in[0], function);
    }
  }

 private:
  bool is_whole(const AffineOperand& operand) const {
    if (operand.kind != AffineOperand::Kind::value)
      return operand.kind == AffineOperand::Kind::step;
    return graph_[operand.index].shape == shape_;
  }

  bool spreads(const AffineOperand& operand) const {
    if (operand.kind == AffineOperand::Kind::number) return fit_halves({&operand.number, 1});
    if (operand.kind == AffineOperand::Kind::step) return true;
    const Value& value = graph_[operand.index];
    if (value.dtype != DType::f32 || !value.shape || value.shape->rank == 0) return false;
    if (value.constant && !fit_halves(value.constant->elements<float>())) return false;
    const Shape& shape = *value.shape;
    if (shape.back() != shape_.back()) return false;
    return shape == shape_ || shape.count(0, shape.rank - 1) == 1 ||
           (shape.rank == shape_.rank && shape[0] == shape_[0] &&
            shape.count(1, shape.rank - 1) == 1);
  }

  AffineOperand product_sum(AffineOperand x, AffineOperand scale, const AffineOperand& offset) {
    if (!is_whole(x)) std::swap(x, scale);
    fits_ = fits_ && is_whole(x) && spreads(x) && spreads(scale) && spreads(offset);
    steps_.push_back({x, scale, offset});
    return {.kind = AffineOperand::Kind::step, .index = static_cast<ValueId>(steps_.size() - 1)};
  }

  // The step that gives x, if its epilogue has room. Otherwise a new one.
  AffineOperand step_to_finish(const AffineOperand& x, bool needs_clamp) {
    if (x.kind == AffineOperand::Kind::step) {
      const rt::HalfAffineParams& params = steps_[x.index].params;
      const bool has_activation = params.activation.function != rt::ActivationFunction::none;
      if (!has_activation && !(needs_clamp && params.clamp.active != 0)) return x;
    }
    return product_sum(x, {.number = 1}, {});
  }

  AffineOperand clamped(const AffineOperand& x, const rt::Function& bounds) {
    if (bounds.low <= -rt::kMaxHalf && bounds.high >= rt::kMaxHalf) return step_to_finish(x, false);
    fits_ = fits_ && bounds.low <= rt::kMaxHalf && bounds.high >= -rt::kMaxHalf;
    const AffineOperand result = step_to_finish(x, true);
    steps_[result.index].params.clamp = {1, bounds.low, bounds.high};
    return result;
  }

  AffineOperand activated(const AffineOperand& x, const rt::Function& function) {
    const std::optional<rt::ActivationFunction> activation = activation_for(function.operation);
    const AffineOperand result = step_to_finish(x, false);
    fits_ = fits_ && activation;
    if (activation) steps_[result.index].params.activation = {*activation, function.low};
    return result;
  }

  const Graph& graph_;
  Shape shape_;
  std::vector<AffineStep> steps_;
  bool fits_ = true;
};

void add_formula(AffineWriter& writer, const Node& node) {
  const auto params = node.params.as<FusedElementwiseParams>();
  std::vector<AffineOperand> slots(FusedElementwiseParams::kFirstNumber);
  for (size_t i = 0; i < node.inputs.size(); ++i) slots[i] = writer.operand(node.inputs[i]);
  for (const float number : params.numbers) slots.push_back({.number = number});
  for (const auto& instruction : std::span(params.instructions, params.count)) {
    std::vector<AffineOperand> operands;
    for (const int32_t slot : instruction.operands) operands.push_back(slots[slot]);
    slots[FusedElementwiseParams::kFirstRegister + instruction.result] =
        writer.add(instruction.function, operands);
  }
}

}  // namespace

std::vector<AffineStep> as_affine_steps(const Graph& graph, const Node& node) {
  const std::optional<Call> call = as_call(graph, node);
  if (!call && node.op != Op::Formula) return {};
  const std::optional<Shape>& shape = graph[node.outputs[0]].shape;
  // A free size is below this too.
  if (!shape || shape->rank == 0 || shape->back() < rt::kHalfLanes) return {};
  AffineWriter writer(graph, *shape);
  if (call) {
    std::vector<AffineOperand> operands;
    for (const ValueId id : call->operands) operands.push_back(writer.operand(id));
    writer.add(call->function, operands);
  } else {
    add_formula(writer, node);
  }
  return writer.steps();
}

}  // namespace forge::compiler
