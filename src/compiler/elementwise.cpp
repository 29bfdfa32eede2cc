#include "compiler/elementwise.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "compiler/catalogue.h"
#include "runtime/kernels/broadcast.h"
#include "runtime/kernels/elementwise_params.h"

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

bool is_elementwise(const Node& node) {
  static constexpr std::string_view kUnary[] = {
      "Abs",   "Ceil", "ClipByValue", "Cos",       "Elu",       "Erf",   "Erfc",  "Exp",
      "Floor", "Gelu", "GeluTanh",    "HardSwish", "LeakyRelu", "Log",   "Log1p", "LogicalNot",
      "Mish",  "Neg",  "Relu",        "Relu6",     "Rint",      "Rsqrt", "Selu",  "Sigmoid",
      "Sign",  "Sin",  "Softplus",    "Softsign",  "Sqrt",      "Swish", "Tanh"};
  const rt::Kernel* kernel = kernel_of(node);
  return (kernel != nullptr && kernel->shape == rt::broadcast_shape) ||
         node.op.starts_with("CastTo_") || std::ranges::count(kUnary, node.op) > 0;
}

std::optional<Call> as_call(const Graph& graph, const Node& node) {
  static const std::map<std::string_view, Operation> operations = {
      {"Add", Operation::add},
      {"Sub", Operation::subtract},
      {"Mul", Operation::multiply},
      {"RealDiv", Operation::divide},
      {"Maximum", Operation::maximum},
      {"Minimum", Operation::minimum},
      {"SquaredDifference", Operation::squared_difference},
      {"Less", Operation::less},
      {"LessEqual", Operation::less_equal},
      {"SelectV2", Operation::select},
      {"Neg", Operation::negate},
      {"Abs", Operation::absolute},
      {"Exp", Operation::exp},
      {"Sigmoid", Operation::sigmoid},
      {"Tanh", Operation::tanh},
      {"Swish", Operation::swish},
      {"HardSwish", Operation::hard_swish},
      {"Gelu", Operation::gelu},
      {"GeluTanh", Operation::gelu_tanh}};
  if (node.type != DType::f32 || node.inputs.empty()) return std::nullopt;
  if (const auto found = operations.find(node.op); found != operations.end()) {
    return Call{{found->second, 0, 0}, node.inputs};
  }
  const ValueId x = node.inputs[0];
  // Its vector of conditions for a matrix would have one for each row.
  if (node.op == "Select" && graph[x].shape && graph[x].shape->rank != 1) {
    return Call{{Operation::select, 0, 0}, node.inputs};
  }
  if (node.op == "LeakyRelu") {
    return Call{{Operation::leaky_relu, node.params.as<rt::LeakyReluParams>().alpha, 0}, {x}};
  }
  if (node.op == "Relu") return clamp_of(x, 0, INFINITY);
  if (node.op == "Relu6") return clamp_of(x, 0, 6);
  if (node.op != "ClipByValue") return std::nullopt;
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
