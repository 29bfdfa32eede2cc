#pragma once

#include <functional>

#include "import/tensorflow/format/body.h"

namespace forge::tensorflow {

using NodeSet = std::vector<bool>;  // by node
using NodeTest = std::function<bool(int node)>;

// A body's data edges, in both directions.
class DataFlow {
 public:
  explicit DataFlow(const Body& body);

  const Body& body() const { return body_; }
  const std::vector<int>& consumers(int node) const { return consumers_[node]; }
  const std::vector<int>& producers(int node) const { return producers_[node]; }
  // Whether another node has a control edge from it.
  bool is_awaited(int node) const { return is_awaited_[node]; }

  bool is(int node, std::initializer_list<std::string_view> ops) const;
  bool op_contains(int node, std::initializer_list<std::string_view> parts) const;
  bool reads_only_shape(int node) const;

  std::vector<int> where(const NodeTest& test) const;
  // The nodes themselves, and all that can be reached from them, but for those that are `barred`.
  NodeSet downstream(std::vector<int> nodes, const NodeTest& barred) const;
  NodeSet upstream(std::vector<int> nodes, const NodeTest& barred) const;

 private:
  const Body& body_;
  std::vector<std::vector<int>> consumers_;
  std::vector<std::vector<int>> producers_;
  NodeSet is_awaited_;
};

}  // namespace forge::tensorflow
