#pragma once

#include <compare>
#include <unordered_map>

#include "import/tensorflow/format/tf_graph.h"

namespace forge::tensorflow {

// One output of a node, or the fact that the node has run.
struct Edge {
  static constexpr int kNoNode = -1;
  static constexpr int kControl = -1;

  int node = kNoNode;  // kNoNode when the file names a node that it does not hold
  int port = 0;

  bool is_control() const { return port == kControl; }
  auto operator<=>(const Edge&) const = default;
};

// The nodes of the graph or of one function, with their inputs' names resolved.
class Body {
 public:
  explicit Body(const std::vector<TfNode>& nodes);

  int size() const { return static_cast<int>(nodes_.size()); }
  const TfNode& operator[](int node) const { return nodes_[node]; }
  // In the file's order: data, then control.
  const std::vector<Edge>& inputs(int node) const { return inputs_[node]; }
  // An edge to no node if there is no such input.
  Edge input(int node, size_t i) const {
    return i < inputs_[node].size() ? inputs_[node][i] : Edge{};
  }
  // The op of an edge's node, without TF1's "Ref" prefix. Empty for an edge to no node.
  std::string_view op(int node) const;

  // Takes "node", "node:1", "^node", and a function's "node:output_name:0".
  Edge find(std::string_view tensor) const;
  // "node" for output 0, else "node:1".
  std::string name(Edge edge) const;

 private:
  const std::vector<TfNode>& nodes_;
  std::unordered_map<std::string_view, int> by_name_;
  std::vector<std::vector<Edge>> inputs_;
};

}  // namespace forge::tensorflow
