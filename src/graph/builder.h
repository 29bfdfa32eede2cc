#pragma once

#include "graph/graph.h"

namespace forge {

// Appends nodes to a list, all on behalf of one node of the user's model, and infers their shapes
// as it goes. layers.h and control_flow.h build on it.
class GraphBuilder {
 public:
  GraphBuilder(Graph& graph, std::vector<Node>& nodes, Origin origin)
      : graph_(graph), nodes_(nodes), origin_(std::move(origin)) {}

  Graph& graph() { return graph_; }
  std::vector<Node>& nodes() { return nodes_; }
  const Origin& origin() const { return origin_; }
  DType dtype(ValueId value) const { return graph_[value].dtype; }
  const std::optional<Shape>& shape(ValueId value) const { return graph_[value].shape; }

  // The general form: `type` picks the kernel.
  std::vector<ValueId> emit_node(Op op, DType type, std::vector<ValueId> inputs,
                                 const std::vector<DType>& output_types, Params params = {});
  // One output. Input 0's type picks the kernel.
  ValueId emit_as(DType output_type, Op op, std::vector<ValueId> inputs, Params params = {});
  // One output, of input 0's type.
  ValueId emit(Op op, std::vector<ValueId> inputs, Params params = {});
  void append(Node node);
  // A node that cannot run. Its one value, of no type, stands for all of its outputs.
  ValueId emit_unsupported(std::vector<ValueId> inputs, Refusal refusal);

  ValueId constant(Array array) { return graph_.add_constant(std::move(array)); }
  ValueId scalar(DType type, double value) { return constant(Array::scalar(type, value)); }
  ValueId ints(const std::vector<int64_t>& elements) { return constant(Array::ints(elements)); }
  // Of float32. A large one is a Fill, as a graph may declare any shape.
  ValueId filled(const Shape& shape, float value);

  // Emits nothing when the value has that type already.
  ValueId cast(ValueId value, DType type);
  ValueId reshape(ValueId value, const std::vector<int64_t>& dims);
  ValueId transpose(ValueId value, const std::vector<int64_t>& permutation);

 private:
  Graph& graph_;
  std::vector<Node>& nodes_;
  Origin origin_;
};

}  // namespace forge
