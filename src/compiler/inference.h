#pragma once

#include <unordered_map>

#include "compiler/evaluator.h"

namespace forge::compiler {

// What holds of both shapes.
std::optional<Shape> common_shape(std::optional<Shape> a, const std::optional<Shape>& b);

// Sets Graph::fold_allowance, so that a short file cannot ask for endless memory or arithmetic.
void allow_folding(Graph& graph);

// Works out what can be known of a node's outputs at build time: their shapes, their values if
// the node folds, or which of their elements are free sizes. The last is how a graph that takes a
// Shape apart and rebuilds it keeps its known dimensions around a free batch.
class Inference {
 public:
  explicit Inference(Graph& graph) : graph_(graph), evaluator_(graph) {}

  // Sets the outputs' shapes, and their constants if it folds. Gives the reason if the node is
  // sure to fail whenever it runs.
  std::optional<std::string> infer(const Node& node, const rt::Kernel& kernel);

  // For each variable of a While, what holds of its shape in every round. This leaves the shapes
  // in the body to be inferred again.
  std::vector<std::optional<Shape>> steady_shapes(const Node& loop);
  // Gives a value that shape, and forgets all else that was inferred of it.
  void assume(ValueId id, const std::optional<Shape>& shape);

  // Gives each free dimension that has no name yet a new one (see rt::kFreeDim).
  Shape name_free_dims(Shape shape);

 private:
  // The inputs as the shape rule needs them, if enough is known to call it.
  std::optional<std::vector<rt::Tensor>> rule_inputs(const Node& node, const rt::Kernel& kernel);
  void try_out(const Block& block);
  void infer_from_item_shape(const Node& node);
  Dim growth_allowance(const Node& node) const;
  bool should_fold(const Node& node, const rt::Kernel& kernel) const;
  Dim extra_work(const Node& node) const;
  std::optional<std::string> fold(const Node& node, const rt::Kernel& kernel);
  void trace_sizes(const Node& node, const rt::Kernel& kernel);
  // A short integer tensor's elements, with free sizes for those not known. Null for other values.
  const Array* sizes_of(ValueId id);
  void set_sizes(ValueId id, Array sizes);

  Graph& graph_;
  Evaluator evaluator_;
  std::unordered_map<ValueId, Array> sizes_;
  std::unordered_map<ValueId, Shape> item_shapes_;  // of lists that hold the rows of a tensor
  Dim last_name_ = rt::kFreeDim;
};

}  // namespace forge::compiler
