#include "compiler/analysis/elementwise.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/params/elementwise_params.h"

namespace forge::compiler {
namespace {

using rt::Operation;

std::optional<Call> clamp_of(ValueId x, float low, float high) {
  if (!(low <= high)) return std::nullopt;
  return Call{{Operation::clamp, low, high}, {x}};
}

// NaN unless it is one constant that adds no axes to x.
float bound_for(const Value& x, const Value& bound) {
  const std::optional<float> number = single_float(bound);
  return number && bound.constant->shape().rank <= (x.shape ? x.shape->rank : 0) ? *number : NAN;
}

}  // namespace

std::optional<Call> as_call(const Graph& graph, const Node& node) {
  static const std::map<Op, Operation> operations = {
      {Op::Add, Operation::add},
      {Op::Sub, Operation::subtract},
      {Op::Mul, Operation::multiply},
      {Op::RealDiv, Operation::divide},
      {Op::Maximum, Operation::maximum},
      {Op::Minimum, Operation::minimum},
      {Op::SquaredDifference, Operation::squared_difference},
      {Op::Less, Operation::less},
      {Op::LessEqual, Operation::less_equal},
      {Op::SelectV2, Operation::select},
      {Op::Neg, Operation::negate},
      {Op::Abs, Operation::absolute},
      {Op::Exp, Operation::exp},
      {Op::Sigmoid, Operation::sigmoid},
      {Op::Tanh, Operation::tanh},
      {Op::Swish, Operation::swish},
      {Op::HardSwish, Operation::hard_swish},
      {Op::Gelu, Operation::gelu},
      {Op::GeluTanh, Operation::gelu_tanh}};
  if (node.type != DType::f32 || node.inputs.empty()) return std::nullopt;
  if (const auto found = operations.find(node.op); found != operations.end()) {
    return Call{{found->second, 0, 0}, node.inputs};
  }
  const ValueId x = node.inputs[0];
  // Its vector of conditions for a matrix would have one for each row.
  if (node.op == Op::Select && graph[x].shape && graph[x].shape->rank != 1) {
    return Call{{Operation::select, 0, 0}, node.inputs};
  }
  if (node.op == Op::LeakyRelu) {
    return Call{{Operation::leaky_relu, node.params.as<rt::LeakyReluParams>().alpha, 0}, {x}};
  }
  if (node.op == Op::Relu) return clamp_of(x, 0, INFINITY);
  if (node.op == Op::Relu6) return clamp_of(x, 0, 6);
  if (node.op != Op::ClipByValue) return std::nullopt;
  return clamp_of(x, bound_for(graph[x], graph[node.inputs[1]]),
                  bound_for(graph[x], graph[node.inputs[2]]));
}

std::optional<float> single_float(const Value& value) {
  if (value.dtype != DType::f32 || !value.constant || value.constant->count() != 1) {
    return std::nullopt;
  }
  return value.constant->elements<float>()[0];
}

}  // namespace forge::compiler
