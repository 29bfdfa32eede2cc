#pragma once

#include <memory>

#include "graph/graph.h"
#include "runtime/kernel.h"

namespace forge::compiler {

// Calls the runtime's shape rules and plain kernels at build time.
class Evaluator {
 public:
  explicit Evaluator(const Graph& graph);
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator();

  // Both give nothing on failure, and error() then says why. An input needs data only if the
  // kernel will read it.
  std::optional<std::vector<Shape>> shapes(const rt::Kernel& kernel, const Node& node,
                                           std::vector<rt::Tensor> inputs);
  std::optional<std::vector<Array>> run(const rt::Kernel& kernel, const Node& node,
                                        std::vector<rt::Tensor> inputs);
  std::string error() const;

 private:
  // Appends the node's outputs to `tensors`.
  rt::Operands operands(const Node& node, std::vector<rt::Tensor>& tensors);

  const Graph& graph_;
  std::unique_ptr<rt::Resources> resources_;
  std::vector<uint32_t> indices_;
};

}  // namespace forge::compiler
