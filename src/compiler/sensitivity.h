#pragma once

#include "graph/graph.h"

namespace forge::compiler {

// Finds the values whose last bits can show in a model's outputs, because they reach an op that
// magnifies them: a cast to an integer, a comparison, a square root, a division and the like. A
// rewrite that rounds differently must leave those values alone.
//
// The search goes back from such ops, and ends at a product with trained weights, whose sums are
// not exact in any runtime. So a classifier's ArgMax affects only its last layer.
class Sensitivity {
 public:
  explicit Sensitivity(const Graph& graph);

  // For the values that the graph had when this was made.
  bool shows_rounding(ValueId value) const { return levels_[value] != Level::none; }

 private:
  // Each reaches further back than the one before.
  enum class Level : uint8_t {
    none,
    pole,  // a value near zero matters, as for Sqrt or a divisor
    step,  // a value at a threshold matters, as for Floor or Less
    tie,   // equal neighbours must stay equal, as where a model looks for local maxima
  };

  void visit(const Block& block);
  void visit_control_flow(const Node& node);
  void visit_kernel(const Node& node);
  Level own_level(const Node& node, size_t input) const;
  Level passed_level(const Node& node) const;
  bool is_rectifier(const Node& select) const;
  bool is_square(ValueId value) const;
  bool is_local_extreme(ValueId value) const;
  void raise(ValueId value, Level level);

  const Graph& graph_;
  std::vector<const Node*> producers_;
  std::vector<int> uses_;  // but for those as the condition of a rectifier
  std::vector<Level> levels_;
  Level variables_ = Level::none;  // one for all
  bool changed_ = false;
};

}  // namespace forge::compiler
