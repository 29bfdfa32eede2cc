#pragma once

#include "graph/evaluator.h"

namespace forge {

// What holds of both shapes.
std::optional<Shape> common_shape(std::optional<Shape> a, const std::optional<Shape>& b);

// Gives each free dimension that has no name yet a new one (see rt::kFreeDim).
Shape name_free_dims(Graph& graph, Shape shape);

// A constant's elements, or those of a short tensor that follows from constants and known sizes.
// Null for any other value.
const Array* known_elements(const Graph& graph, ValueId id);

// Works out the shapes of a node's outputs, and the elements of short ones, with names for those
// that are free sizes. That is how a graph that takes a Shape apart and rebuilds it keeps its known
// dimensions around a free batch. It makes no constants, and changes no node.
class ShapeInference {
 public:
  explicit ShapeInference(Graph& graph) : graph_(graph), evaluator_(graph) {}

  // Gives the reason if the node is sure to fail whenever it runs. A Case's blocks must have their
  // shapes already. Those in a While are inferred again.
  std::optional<std::string> infer(const Node& node);

  // For each variable of a While, what holds of its shape in every iteration. This leaves the
  // shapes in the body to be inferred again.
  std::vector<std::optional<Shape>> invariant_shapes(const Node& loop);
  // Gives them to the loop's parameters and outputs.
  void set_loop_shapes(const Node& loop, const std::vector<std::optional<Shape>>& shapes);

 private:
  void infer_block(const Block& block);
  std::optional<std::string> infer_kernel(const Node& node);
  bool can_apply_rule(const Node& node) const;
  // The inputs as the shape rule needs them, if enough is known to call it.
  std::optional<std::vector<rt::Tensor>> rule_inputs(const Node& node);
  void infer_from_item_shape(const Node& node);
  void infer_elements(const Node& node);
  // A short integer tensor's elements, with free sizes for those not known. Null for other values.
  const Array* sizes_of(ValueId id);
  // Gives a value that shape, and forgets all else that was inferred of it.
  void assume(ValueId id, const std::optional<Shape>& shape);

  Graph& graph_;
  Evaluator evaluator_;
};

}  // namespace forge
