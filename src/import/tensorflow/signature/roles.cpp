#include "import/tensorflow/signature/roles.h"

#include <algorithm>

namespace forge::tensorflow {
namespace {

// tf.gradients puts ordinary ops in a scope of its own, and many of them lead nowhere.
bool is_in_gradient_scope(std::string_view name) {
  for (size_t slash = 0; (slash = name.find('/')) != name.npos; name.remove_prefix(slash + 1)) {
    std::string_view scope = name.substr(0, slash);
    scope = scope.substr(0, scope.find_last_not_of("_0123456789") + 1);
    if (scope == "gradients" || scope == "gradient_tape") return true;
  }
  return false;
}

class RoleFinder {
 public:
  RoleFinder(const DataFlow& flow, const std::set<Edge>& fed) : flow_(flow), body_(flow.body()) {
    for (int node = 0; node < body_.size(); ++node) {
      const bool trains =
          is_in_gradient_scope(body_[node].name) || flow.op_contains(node, {"Apply"});
      has_optimiser_ = has_optimiser_ || trains;
      roles_.housekeeping.push_back(trains || is_upkeep(node));
      for (const Edge input : body_.inputs(node)) {
        if (input.node == Edge::kNoNode || input.is_control()) continue;
        if (fed.contains(input) || is_source_of_data(body_[input.node])) {
          sources_[input].push_back(node);
        }
      }
    }
  }

  Roles find() {
    find_data();
    find_weighted();
    roles_.computed = values_after(members(roles_.weighted));
    before_weights_ = flow_.upstream(members(roles_.weighted), [&](int node) {
      return roles_.housekeeping[node] || is_loss_op(flow_, node) || is_total(node) ||
             flow_.reads_only_shape(node);
    });
    find_scoring();
    return std::move(roles_);
  }

 private:
  bool is_upkeep(int node) const {
    return flow_.is(node, {"NoOp", "Assert"}) ||
           flow_.op_contains(node, {"Assign", "Summary", "Save", "Restore", "Enqueue", "Initialize",
                                    "Iterator", "Dataset"});
  }

  std::vector<int> members(const NodeSet& set) const {
    return flow_.where([&](int node) { return set[node]; });
  }

  NodeSet after(std::vector<int> nodes) const {
    return flow_.downstream(std::move(nodes), [&](int node) { return roles_.housekeeping[node]; });
  }

  NodeSet values_after(std::vector<int> nodes) const {
    return flow_.downstream(std::move(nodes), [&](int node) {
      return roles_.housekeeping[node] || flow_.reads_only_shape(node);
    });
  }

  bool has_producer(int node, const NodeTest& test) const {
    return std::ranges::any_of(flow_.producers(node), test);
  }

  bool has_consumer(int node, const NodeTest& test) const {
    return std::ranges::any_of(flow_.consumers(node), test);
  }

  // The nodes that take those tensors of outside data whose consumers pass the test.
  std::vector<int> consumers_of_sources(
      const std::function<bool(const std::vector<int>&)>& test) const {
    std::vector<int> nodes;
    for (const auto& [edge, consumers] : sources_) {
      if (test(consumers)) nodes.insert(nodes.end(), consumers.begin(), consumers.end());
    }
    return nodes;
  }

  static bool any_in(const NodeSet& set, const std::vector<int>& nodes) {
    return std::ranges::any_of(nodes, [&](int node) { return set[node]; });
  }

  void find_data() {
    std::vector<int> starts = consumers_of_sources([](const auto&) { return true; });
    for (const int node : flow_.where([&](int n) { return flow_.op_contains(n, {"Random"}); })) {
      starts.push_back(node);
    }
    roles_.has_data = values_after(starts);
    for (const auto& [edge, consumers] : sources_) roles_.has_data[edge.node] = true;
  }

  const TfTensor* constant(int node) const {
    return flow_.is(node, {"Const"}) ? find_attr<TfTensor>(body_[node], "value") : nullptr;
  }

  // A reduction over every axis. With no axis given, TensorFlow lists them all or counts them up.
  bool is_total(int node) const {
    if (flow_.is(node, {"L2Loss"})) return true;
    if (!flow_.is(node, {"Mean", "Sum"})) return false;
    const int axes = body_.input(node, 1).node;
    const bool is_range = flow_.is(axes, {"Range"});
    const TfTensor* listed = constant(is_range ? body_.input(axes, 0).node : axes);
    if (listed == nullptr || (!is_range && listed->dims.size() != 1)) return false;
    // The first axis is 0.
    return listed->elements->find_first_not_of('\0') >= rt::element_size(to_dtype(listed->type));
  }

  // Freezing turns a variable into a constant, and leaves the Identity that read it.
  bool is_variable(int node) const {
    if (flow_.is(node, {"Variable", "VariableV2", "VarHandleOp"})) return true;
    const TfTensor* tensor = constant(node);
    if (tensor == nullptr || !is_float(to_dtype(tensor->type))) return false;
    // A lone number may be a literal, unless TensorFlow's own name for the read says otherwise.
    return has_consumer(node, [&](int consumer) {
      const std::string& name = body_[consumer].name;
      return flow_.is(consumer, {"Identity"}) &&
             (!tensor->dims.empty() || name.ends_with("/read") || name.ends_with("ReadVariableOp"));
    });
  }

  void find_weighted() {
    // A sum over weights is a regulariser's penalty, and no layer applies that.
    const auto is_no_weight = [&](int node) {
      return roles_.has_data[node] || roles_.housekeeping[node] || is_total(node) ||
             flow_.reads_only_shape(node);
    };
    const auto mark_users = [&](const NodeTest& holds_weights) {
      const NodeSet weights = flow_.downstream(flow_.where(holds_weights), is_no_weight);
      roles_.weighted.assign(body_.size(), false);
      for (const int node : members(roles_.has_data)) {
        roles_.weighted[node] = flow_.op_contains(node, {"Conv", "MatMul", "Einsum"}) ||
                                has_producer(node, [&](int input) { return weights[input]; });
      }
    };
    mark_users([&](int node) { return is_variable(node); });
    if (!members(roles_.weighted).empty()) return;
    mark_users([&](int node) {
      const TfTensor* tensor = constant(node);
      return tensor != nullptr && is_float(to_dtype(tensor->type)) && !tensor->dims.empty();
    });
  }

  // Whether the node measures how far a prediction lies from data that passes the test.
  bool is_distance(int node, const NodeTest& is_target) const {
    const std::vector<int>& operands = flow_.producers(node);
    if (operands.size() != 2 || !roles_.computed[node] || before_weights_[node]) return false;
    for (const int i : {0, 1}) {
      if (!roles_.computed[operands[i]] || !is_target(operands[1 - i])) continue;
      if (flow_.is(node, {"SquaredDifference", "Equal", "NotEqual"})) return true;
      if (flow_.is(node, {"Mul"})) return flow_.is(operands[i], {"Log", "LogSoftmax"});
      return flow_.is(node, {"Sub"}) && has_consumer(node, [&](int consumer) {
               return flow_.is(consumer, {"Square", "Abs", "Pow", "L2Loss"});
             });
    }
    return false;
  }

  // The totals of computed values that are losses or metrics. One that is used on each element
  // again normalises them, and one with no sign of training may be the model's own score.
  std::vector<int> scoring_totals(const NodeSet& needs_extra_data) const {
    const NodeSet after_totals = values_after(
        flow_.where([&](int node) { return is_total(node) && roles_.computed[node]; }));
    const NodeSet elementwise = flow_.downstream(
        flow_.where([&](int node) { return roles_.weighted[node] && !after_totals[node]; }),
        [&](int node) {
          return roles_.housekeeping[node] || flow_.reads_only_shape(node) || is_total(node);
        });
    const NodeSet used_again = flow_.upstream(members(elementwise), [&](int node) {
      return roles_.housekeeping[node] || flow_.reads_only_shape(node);
    });
    const NodeSet after_sign = values_after(flow_.where([&](int node) {
      const bool is_logarithm = flow_.is(node, {"Log", "Log1p", "LogSoftmax"}) &&
                                roles_.computed[node] && !before_weights_[node];
      return is_logarithm || is_distance(node, [&](int other) { return roles_.has_data[other]; });
    }));
    const NodeSet after_penalty =
        after(flow_.where([&](int node) { return is_total(node) && !roles_.has_data[node]; }));
    const auto is_logged_or_penalised = [&](int consumer) {
      return after_penalty[consumer] || flow_.op_contains(consumer, {"Summary"});
    };
    return flow_.where([&](int node) {
      if (!is_total(node) || !roles_.computed[node] || used_again[node]) return false;
      return has_optimiser_ || needs_extra_data[node] || after_sign[node] ||
             has_consumer(node, is_logged_or_penalised);
    });
  }

  void find_scoring() {
    const auto is_extra = [&](const std::vector<int>& consumers) {
      // A residual network may add what it computes to an input of its own.
      const auto is_sum = [&](int node) {
        return roles_.computed[node] && flow_.is(node, {"Add", "AddV2", "ConcatV2"});
      };
      return !any_in(before_weights_, consumers) && std::ranges::none_of(consumers, is_sum);
    };
    NodeSet needs_extra_data = values_after(consumers_of_sources(is_extra));
    for (const auto& [edge, consumers] : sources_) {
      if (is_extra(consumers)) needs_extra_data[edge.node] = true;
    }
    const auto may_be_label = [&](int node) {
      return needs_extra_data[node] && !roles_.computed[node];
    };
    std::vector<int> scores = scoring_totals(needs_extra_data);
    for (const int node : flow_.where([&](int n) { return is_loss_op(flow_, n); })) {
      scores.push_back(node);
    }
    for (const int node : flow_.where([&](int n) { return is_distance(n, may_be_label); })) {
      scores.push_back(node);
    }

    // Labels are the data that goes into a score, and never meets a weight.
    const NodeSet before_scores =
        flow_.upstream(members(after(scores)), [&](int node) { return roles_.housekeeping[node]; });
    const bool has_weights = !members(roles_.weighted).empty();
    const auto is_label = [&](const std::vector<int>& consumers) {
      return has_weights && is_extra(consumers) && any_in(before_scores, consumers);
    };
    for (const int node : consumers_of_sources(is_label)) scores.push_back(node);
    roles_.scoring = after(scores);
    roles_.after_inputs = after(consumers_of_sources(std::not_fn(is_label)));
  }

  const DataFlow& flow_;
  const Body& body_;
  std::map<Edge, std::vector<int>> sources_;  // each tensor of outside data, and its consumers
  bool has_optimiser_ = false;
  NodeSet before_weights_;
  Roles roles_;
};

}  // namespace

bool is_source_of_data(const TfNode& node) {
  return node.op == "Placeholder" || node.op == "PlaceholderV2" ||
         node.op.starts_with("IteratorGetNext") || node.op.starts_with("QueueDequeue");
}

bool is_loss_op(const DataFlow& flow, int node) {
  return flow.op_contains(node, {"CrossEntropy", "CTCLoss", "InTopK"});
}

Roles find_roles(const DataFlow& flow, const std::set<Edge>& fed) {
  return RoleFinder(flow, fed).find();
}

}  // namespace forge::tensorflow
