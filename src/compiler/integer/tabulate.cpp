#include "compiler/integer/tabulate.h"

#include "graph/evaluator.h"
#include "graph/kernel_registry.h"

namespace forge::compiler {

Array every_byte(DType dtype) {
  std::string bytes;
  for (Dim i = 0; i < kByteValues; ++i) bytes += static_cast<char>(i);
  return {dtype, {kByteValues}, std::move(bytes)};
}

std::optional<Array> evaluate_on(const Graph& graph, const Node& node,
                                 const std::vector<Array>& inputs) {
  std::vector<rt::Tensor> tensors;
  tensors.reserve(inputs.size());
  for (const Array& input : inputs) tensors.push_back(input.view());
  const auto outputs = Evaluator(graph).run(*kernel_of(node), node, std::move(tensors));
  return outputs ? std::optional(outputs->at(0)) : std::nullopt;
}

}  // namespace forge::compiler
