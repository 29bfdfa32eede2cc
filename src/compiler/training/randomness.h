#pragma once

#include <span>

#include "graph/graph.h"

namespace forge::compiler {

// What a value's elements are. A number that is not known at build time is NaN.
struct Distribution {
  enum class Kind {
    scalar,   // all are `a`
    fixed,    // they follow from constants and sizes
    state,    // they follow from integer state, such as a generator's
    uniform,  // between `a` and `b`
    normal,   // with mean `a` and standard deviation `b`
    coin,     // `b` with probability `p`, and else `a`
    noise,    // random in some other way
    data,     // they follow from the model's inputs, or from a layer with weights
  };
  Kind kind = Kind::fixed;
  double a = 0;
  double b = 0;
  double p = 0;
  const Node* draw = nullptr;        // the sampler
  const Node* seed = nullptr;        // the read of the generator's state, if that is a variable
  std::optional<ValueId> rate = {};  // what the unknown numbers come from
  bool follows_weights = false;

  bool is_random() const { return kind >= Kind::uniform && kind <= Kind::noise; }
  // For a coin.
  double chance_of_zero() const { return (a == 0 ? 1 - p : 0) + (b == 0 ? p : 0); }
  double mean() const { return a * (1 - p) + b * p; }
};

bool applies_weights(const Node& node);

// Follows random numbers through a simplified graph, in all of its blocks.
class Randomness {
 public:
  explicit Randomness(const Graph& graph);

  const Distribution& operator[](ValueId id) const { return distributions_[id]; }
  // In running order.
  const std::vector<const Node*>& nodes() const { return nodes_; }
  // Null for an input, a constant, or a loop's parameter.
  const Node* producer(ValueId id) const { return producers_[id]; }
  const Node* producer(ValueId id, Op op) const;
  const std::vector<const Node*>& users(ValueId id) const { return users_[id]; }
  // The selectors of the branches around the node.
  const std::vector<ValueId>& selectors(const Node& node) const { return selectors_.at(&node); }

 private:
  void walk(const Block& block, const std::vector<ValueId>& selectors);
  Distribution of_result(const Node& node) const;
  Distribution of_draw(const Node& node) const;
  std::optional<Distribution> of_unary(const Node& node) const;
  std::optional<Distribution> of_binary(const Node& node) const;
  Distribution of_mixture(std::span<const ValueId> values) const;

  const Graph& graph_;
  std::vector<Distribution> distributions_;
  std::vector<const Node*> nodes_;
  std::vector<const Node*> producers_;
  std::vector<std::vector<const Node*>> users_;
  std::map<const Node*, std::vector<ValueId>> selectors_;
};

}  // namespace forge::compiler
