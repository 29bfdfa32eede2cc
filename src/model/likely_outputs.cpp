#include "model/likely_outputs.h"

#include <algorithm>
#include <map>

#include "model/structure.h"

namespace forge::model {
namespace {

using Names = std::initializer_list<std::string_view>;

bool contains_any(std::string_view text, Names parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

bool is_one_of(std::string_view text, Names names) {
  return std::ranges::count(names, text) > 0;
}

bool is_gradient(const TfNode& node) {
  return node.name.starts_with("gradient") || contains_any(node.name, {"/gradient"}) ||
         contains_any(node.op, {"Apply"});
}

bool is_housekeeping(const TfNode& node) {
  return is_gradient(node) || is_one_of(node.op, {"NoOp", "Assert"}) ||
         contains_any(node.op, {"Assign", "Summary", "Save", "Restore", "Enqueue", "CrossEntropy",
                                "Initialize", "Iterator", "Dataset"});
}

// What a loss does to a prediction before it meets the labels.
bool leads_to_loss(std::string_view op) {
  return is_one_of(op, {"Log", "Rank", "Size", "Slice", "StridedSlice", "Pack", "ConcatV2",
                        "Reshape", "Sub", "Neg", "Minimum", "Maximum", "ClipByValue", "Cast"});
}

class Finder {
 public:
  Finder(const Body& body, const std::set<Edge>& fed) : body_(body), consumers_(body.size()) {
    for (int node = 0; node < body.size(); ++node) {
      for (const Edge input : body.inputs(node)) {
        if (input.is_control()) waited_for_.insert(input.node);
        if (input.node == Edge::kNoNode || input.is_control()) continue;
        consumers_[input.node].push_back(node);
        if (fed.contains(input) || is_source_of_data(body[input.node]))
          sources_[input].push_back(node);
      }
      is_training_graph_ =
          is_training_graph_ || is_gradient(body[node]) || body.op(node).starts_with("Var");
    }
  }

  std::vector<Edge> find() const {
    // In a training graph, the data that never meets a weight is labels or a learning rate.
    std::vector<int> from_inputs;
    std::vector<int> from_labels;
    const std::vector<bool> before = before_weights();
    for (const auto& [edge, consumers] : sources_) {
      const bool meets_weights =
          std::ranges::any_of(consumers, [&](int node) { return before[node]; });
      auto& group = !is_training_graph_ || meets_weights ? from_inputs : from_labels;
      group.insert(group.end(), consumers.begin(), consumers.end());
    }
    if (from_inputs.empty()) from_inputs.swap(from_labels);

    std::vector<bool> wanted = downstream(from_inputs);
    const std::vector<bool> needs_labels = downstream(from_labels);
    for (int node = 0; node < body_.size(); ++node) {
      if (from_inputs.empty()) wanted[node] = !is_housekeeping(body_[node]);
      if (needs_labels[node]) wanted[node] = false;
    }
    if (is_training_graph_) trim_towards_predictions(wanted);

    std::vector<Edge> ends;
    for (int node = 0; node < body_.size(); ++node) {
      if (is_end(node, wanted) && is_result(node)) ends.push_back({node, 0});
    }
    std::vector<Edge> computed = ends;
    const std::vector<bool> after_weights = downstream(weighted_nodes());
    std::erase_if(computed, [&](Edge end) { return is_stray(end.node, after_weights); });
    return computed.empty() ? ends : computed;
  }

 private:
  // The nodes themselves, and all that depend on them through work that is no housekeeping.
  std::vector<bool> downstream(std::vector<int> pending) const {
    std::vector<bool> reached(body_.size());
    while (!pending.empty()) {
      const int node = pending.back();
      pending.pop_back();
      if (reached[node] || is_housekeeping(body_[node])) continue;
      reached[node] = true;
      pending.insert(pending.end(), consumers_[node].begin(), consumers_[node].end());
    }
    return reached;
  }

  std::vector<int> weighted_nodes() const {
    std::vector<int> nodes;
    for (int node = 0; node < body_.size(); ++node) {
      if (contains_any(body_.op(node), {"Conv", "MatMul", "Einsum"})) nodes.push_back(node);
    }
    return nodes;
  }

  // The nodes from which downstream() reaches a weighted one.
  std::vector<bool> before_weights() const {
    std::vector<bool> reached(body_.size());
    for (std::vector<int> pending = weighted_nodes(); !pending.empty();) {
      const int node = pending.back();
      pending.pop_back();
      if (reached[node] || is_housekeeping(body_[node])) continue;
      reached[node] = true;
      for (const Edge input : body_.inputs(node)) {
        if (input.node != Edge::kNoNode && !input.is_control()) pending.push_back(input.node);
      }
    }
    return reached;
  }

  // Left over from building the graph, or made only to be logged. An Identity is how people name
  // an output, except for the one that each conditional makes of its predicate.
  bool is_stray(int node, const std::vector<bool>& after_weights) const {
    const auto logs = [&](int consumer) { return contains_any(body_.op(consumer), {"Summary"}); };
    if (!consumers_[node].empty() && std::ranges::all_of(consumers_[node], logs)) return true;
    if (body_[node].name.ends_with("pred_id")) return true;
    return !after_weights[node] && body_.op(node) != "Identity";
  }

  bool is_end(int node, const std::vector<bool>& wanted) const {
    const auto is_wanted = [&](int consumer) { return wanted[consumer]; };
    return wanted[node] && std::ranges::none_of(consumers_[node], is_wanted);
  }

  void trim_towards_predictions(std::vector<bool>& wanted) const {
    std::vector<int> pending;
    pending.reserve(body_.size());
    for (int node = 0; node < body_.size(); ++node) pending.push_back(node);
    while (!pending.empty()) {
      const int node = pending.back();
      pending.pop_back();
      const bool feeds_loss = !consumers_[node].empty() && leads_to_loss(body_.op(node));
      if (!is_end(node, wanted) || !(feeds_loss || body_.op(node).starts_with("Shape"))) continue;
      wanted[node] = false;
      for (const Edge input : body_.inputs(node)) {
        if (input.node != Edge::kNoNode) pending.push_back(input.node);
      }
    }
  }

  bool is_result(int node) const {
    const std::string_view op = body_.op(node);
    const bool is_pivot = op == "Identity" && is_switch_op(body_.op(body_.input(node, 0).node));
    if (is_pivot || body_.inputs(node).empty() || is_one_of(op, {"Exit", "Switch"})) return false;
    const auto only_checks = [&](int consumer) {
      return contains_any(body_.op(consumer), {"Assert", "Assign"});
    };
    if (!consumers_[node].empty()) return !std::ranges::all_of(consumers_[node], only_checks);
    return !waited_for_.contains(node);
  }

  const Body& body_;
  std::vector<std::vector<int>> consumers_;
  std::map<Edge, std::vector<int>> sources_;  // each tensor of outside data, and its consumers
  std::set<int> waited_for_;                  // by a control edge, as a guarded assertion is
  bool is_training_graph_ = false;
};

}  // namespace

bool is_source_of_data(const TfNode& node) {
  return is_one_of(node.op,
                   {"Placeholder", "PlaceholderV2", "IteratorGetNext", "IteratorGetNextSync"}) ||
         node.op.starts_with("QueueDequeue");
}

std::vector<Edge> likely_outputs(const Body& body, const std::set<Edge>& fed) {
  return Finder(body, fed).find();
}

}  // namespace forge::model
