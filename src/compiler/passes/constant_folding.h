#pragma once

#include "graph/evaluator.h"

namespace forge::compiler {

// Sets Graph::fold_allowance, so that a short file cannot ask for endless memory or arithmetic.
void allow_folding(Graph& graph);

class ConstantFolder {
 public:
  explicit ConstantFolder(Graph& graph) : graph_(graph), evaluator_(graph) {}

  // Makes constants of those of the node's outputs that can be had at build time. Their shapes must
  // have been inferred. Gives the reason if the node is sure to fail whenever it runs.
  std::optional<std::string> fold(const Node& node, const rt::Kernel& kernel);

 private:
  Dim growth_allowance(const Node& node) const;
  bool should_run(const Node& node, const rt::Kernel& kernel) const;
  Dim extra_work(const Node& node) const;
  std::optional<std::string> run(const Node& node, const rt::Kernel& kernel);

  Graph& graph_;
  Evaluator evaluator_;
};

}  // namespace forge::compiler
