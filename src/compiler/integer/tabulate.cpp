#include "compiler/integer/tabulate.h"

#include <algorithm>

#include "graph/evaluator.h"
#include "graph/kernel_registry.h"

namespace forge::compiler {
namespace {

template <typename Real>
Array as_reals(DType dtype, const Array& array) {
  std::vector<Real> reals(array.count());
  for (Dim i = 0; i < array.count(); ++i) reals[i] = static_cast<Real>(array.number(i));
  return Array::of(dtype, array.shape(), reals);
}

std::optional<Array> run_in_float64(Node node, std::vector<Array> inputs) {
  node.type = DType::f64;
  const auto is_float32 = [](const Array& input) { return input.dtype() == DType::f32; };
  if (kernel_of(node) == nullptr || !std::ranges::all_of(inputs, is_float32)) return std::nullopt;
  for (Array& input : inputs) input = as_reals<double>(DType::f64, input);
  Graph scratch;
  node.outputs = {scratch.add_value(DType::f64)};
  const std::optional<Array> result = run_reference(scratch, node, inputs);
  return result ? std::optional(as_reals<float>(DType::f32, *result)) : std::nullopt;
}

}  // namespace

Array every_byte(DType dtype) {
  std::string bytes;
  for (Dim i = 0; i < kByteValues; ++i) bytes += static_cast<char>(i);
  return {dtype, {kByteValues}, std::move(bytes)};
}

std::optional<Array> run_reference(const Graph& graph, const Node& node,
                                   const std::vector<Array>& inputs) {
  std::vector<rt::Tensor> tensors;
  tensors.reserve(inputs.size());
  for (const Array& input : inputs) tensors.push_back(input.view());
  const auto outputs = Evaluator(graph).run(*kernel_of(node), node, std::move(tensors));
  return outputs ? std::optional(outputs->at(0)) : std::nullopt;
}

std::optional<Array> evaluate_on(const Graph& graph, const Node& node,
                                 const std::vector<Array>& inputs) {
  const bool calls_libm = (kernel_of(node)->traits & rt::kUsesLibm) != 0;
  if (calls_libm && graph[node.outputs[0]].dtype == DType::f32) return run_in_float64(node, inputs);
  return run_reference(graph, node, inputs);
}

std::optional<Array> evaluate_constants(const Graph& graph, const Node& node) {
  std::vector<Array> inputs;
  for (const ValueId input : node.inputs) {
    if (!graph[input].constant) return std::nullopt;
    inputs.push_back(*graph[input].constant);
  }
  return evaluate_on(graph, node, inputs);
}

}  // namespace forge::compiler
