#include "model/likely_outputs.h"

#include <algorithm>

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
  return is_gradient(node) ||
         is_one_of(node.op, {"NoOp", "Assert", "Switch", "LoopCond", "NextIteration"}) ||
         contains_any(node.op, {"Assign", "Summary", "Save", "Restore", "Enqueue", "CrossEntropy",
                                "Initialize"});
}

bool applies_weights(std::string_view op) {
  return contains_any(op, {"Conv", "MatMul", "Einsum"});
}

// What a loss does to a prediction before it meets the labels.
bool leads_to_loss(std::string_view op) {
  return is_one_of(op, {"Log", "Shape", "Rank", "Size", "Slice", "StridedSlice", "Pack", "ConcatV2",
                        "Reshape", "Sub", "Neg", "Minimum", "Maximum", "ClipByValue", "Cast"});
}

class Finder {
 public:
  Finder(const Body& body, const std::set<Edge>& fed) : body_(body), consumers_(body.size()) {
    for (int node = 0; node < body.size(); ++node) {
      for (const Edge input : body.inputs(node)) {
        if (input.node != Edge::kNoNode && !input.is_control())
          consumers_[input.node].push_back(node);
      }
      is_training_graph_ = is_training_graph_ || is_gradient(body[node]);
    }
    for (const Edge edge : fed) fed_.push_back(edge.node);
  }

  std::vector<Edge> find() const {
    std::vector<int> inputs = fed_;
    std::vector<int> labels;
    for (int node = 0; node < body_.size(); ++node) {
      if (!body_.op(node).starts_with("Placeholder") || std::ranges::count(fed_, node) > 0)
        continue;
      const bool has_default = body_.op(node) == "PlaceholderWithDefault";
      if (!is_training_graph_ || reaches_weights(node)) {
        if (!has_default) inputs.push_back(node);
      } else if (!has_default) {
        labels.push_back(node);
      }
    }

    std::vector<bool> wanted = downstream(inputs);
    if (inputs.empty()) {
      for (int node = 0; node < body_.size(); ++node) wanted[node] = !is_housekeeping(body_[node]);
    }
    const std::vector<bool> needs_labels = downstream(labels);
    for (int node = 0; node < body_.size(); ++node)
      wanted[node] = wanted[node] && !needs_labels[node];
    return ends_of(wanted);
  }

 private:
  // The nodes themselves, and all that depend on them through work that is no housekeeping.
  std::vector<bool> downstream(std::vector<int> pending) const {
    std::vector<bool> reached(body_.size());
    while (!pending.empty()) {
      const int node = pending.back();
      pending.pop_back();
      const bool routes = is_one_of(body_.op(node), {"Switch", "LoopCond", "NextIteration"});
      if (reached[node] || (is_housekeeping(body_[node]) && !routes)) continue;
      reached[node] = true;
      pending.insert(pending.end(), consumers_[node].begin(), consumers_[node].end());
    }
    return reached;
  }

  bool reaches_weights(int placeholder) const {
    const std::vector<bool> reached = downstream({placeholder});
    for (int node = 0; node < body_.size(); ++node) {
      if (reached[node] && applies_weights(body_.op(node))) return true;
    }
    return false;
  }

  std::vector<Edge> ends_of(std::vector<bool> wanted) const {
    const auto is_end = [&](int node) {
      return wanted[node] &&
             std::ranges::none_of(consumers_[node], [&](int consumer) { return wanted[consumer]; });
    };
    std::vector<int> pending;
    for (int node = 0; node < body_.size() && is_training_graph_; ++node) pending.push_back(node);
    while (!pending.empty()) {
      const int node = pending.back();
      pending.pop_back();
      if (!is_end(node) || consumers_[node].empty() || !leads_to_loss(body_.op(node))) continue;
      wanted[node] = false;
      for (const Edge input : body_.inputs(node)) {
        if (input.node != Edge::kNoNode) pending.push_back(input.node);
      }
    }

    std::vector<Edge> ends;
    for (int node = 0; node < body_.size(); ++node) {
      if (is_end(node) && is_result(node)) ends.push_back({node, 0});
    }
    return ends;
  }

  bool is_result(int node) const {
    const std::string_view op = body_.op(node);
    if (is_housekeeping(body_[node]) || body_.inputs(node).empty() || op == "Exit") return false;
    // Outside a training graph, whatever is left dangling was meant to be fetched.
    if (!is_training_graph_ && consumers_[node].empty() && op != "Identity") return true;
    const bool only_checked =
        !consumers_[node].empty() && std::ranges::all_of(consumers_[node], [&](int consumer) {
          return body_.op(consumer) == "Assert" || contains_any(body_.op(consumer), {"Assign"});
        });
    const bool is_pivot = op == "Identity" && body_.op(body_.input(node, 0).node) == "Switch";
    return !only_checked && !is_pivot;
  }

  const Body& body_;
  std::vector<std::vector<int>> consumers_;
  std::vector<int> fed_;
  bool is_training_graph_ = false;
};

}  // namespace

std::vector<Edge> likely_outputs(const Body& body, const std::set<Edge>& fed) {
  return Finder(body, fed).find();
}

}  // namespace forge::model
