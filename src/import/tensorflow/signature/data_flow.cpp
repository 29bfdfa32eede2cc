#include "import/tensorflow/signature/data_flow.h"

#include <algorithm>

namespace forge::tensorflow {
namespace {

NodeSet reach(const std::vector<std::vector<int>>& edges, std::vector<int> pending,
              const NodeTest& barred) {
  NodeSet reached(edges.size());
  while (!pending.empty()) {
    const int node = pending.back();
    pending.pop_back();
    if (reached[node] || barred(node)) continue;
    reached[node] = true;
    pending.insert(pending.end(), edges[node].begin(), edges[node].end());
  }
  return reached;
}

}  // namespace

DataFlow::DataFlow(const Body& body)
    : body_(body), consumers_(body.size()), producers_(body.size()), is_awaited_(body.size()) {
  for (int node = 0; node < body.size(); ++node) {
    for (const Edge input : body.inputs(node)) {
      if (input.node == Edge::kNoNode) continue;
      if (input.is_control()) {
        is_awaited_[input.node] = true;
      } else {
        consumers_[input.node].push_back(node);
        producers_[node].push_back(input.node);
      }
    }
  }
}

bool DataFlow::is(int node, std::initializer_list<std::string_view> ops) const {
  return std::ranges::count(ops, body_.op(node)) > 0;
}

bool DataFlow::op_contains(int node, std::initializer_list<std::string_view> parts) const {
  const std::string_view op = body_.op(node);
  return std::ranges::any_of(parts, [&](auto part) { return op.find(part) != op.npos; });
}

bool DataFlow::reads_only_shape(int node) const {
  return is(node, {"Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike"});
}

std::vector<int> DataFlow::where(const NodeTest& test) const {
  std::vector<int> nodes;
  for (int node = 0; node < body_.size(); ++node) {
    if (test(node)) nodes.push_back(node);
  }
  return nodes;
}

NodeSet DataFlow::downstream(std::vector<int> nodes, const NodeTest& barred) const {
  return reach(consumers_, std::move(nodes), barred);
}

NodeSet DataFlow::upstream(std::vector<int> nodes, const NodeTest& barred) const {
  return reach(producers_, std::move(nodes), barred);
}

}  // namespace forge::tensorflow
