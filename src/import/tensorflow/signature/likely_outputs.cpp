#include "import/tensorflow/signature/likely_outputs.h"

#include <algorithm>

#include "import/tensorflow/control_flow/structure.h"
#include "import/tensorflow/signature/roles.h"

namespace forge::tensorflow {
namespace {

class Finder {
 public:
  Finder(const Body& body, const std::set<Edge>& fed, int first_inlined)
      : body_(body), flow_(body), roles_(find_roles(flow_, fed)), first_inlined_(first_inlined) {
    const auto never = [](int /*node*/) { return false; };
    before_scores_ = flow_.upstream(flow_.where([&](int n) { return roles_.scoring[n]; }), never);
    has_scores_ = std::ranges::count(roles_.scoring, true) > 0;
    const auto is_layer = [&](int n) { return flow_.op_contains(n, {"Conv", "MatMul", "Einsum"}); };
    is_network_ = has_scores_ || !flow_.where(is_layer).empty();
  }

  std::vector<Edge> find() {
    // A generator's inputs, if it has any, do not reach all of its results.
    const bool has_inputs = std::ranges::count(roles_.after_inputs, true) > 0;
    for (int node = 0; node < body_.size(); ++node) {
      const bool is_reached = roles_.after_inputs[node] || roles_.computed[node] || !has_inputs;
      wanted_.push_back(is_reached && !roles_.housekeeping[node] && !roles_.scoring[node]);
    }
    const std::vector<Edge> untrimmed = ends();
    trim_towards_predictions();
    std::vector<Edge> all = ends();
    if (all.empty()) all = untrimmed;
    std::vector<Edge> predictions = all;
    std::erase_if(predictions, [&](Edge end) { return is_stray(end.node); });
    return predictions.empty() ? all : predictions;
  }

 private:
  std::vector<Edge> ends() const {
    std::vector<Edge> edges;
    for (const int node : flow_.where([&](int n) { return is_end(n) && is_result(n); })) {
      edges.push_back({node, 0});
    }
    return edges;
  }

  bool has_wanted_consumer(int node, int but = Edge::kNoNode) const {
    return std::ranges::any_of(flow_.consumers(node),
                               [&](int consumer) { return consumer != but && wanted_[consumer]; });
  }

  bool is_end(int node) const { return wanted_[node] && !has_wanted_consumer(node); }

  void trim_towards_predictions() {
    for (std::vector<int> pending = flow_.where([&](int n) { return is_end(n); });
         !pending.empty();) {
      const int node = pending.back();
      pending.pop_back();
      if (!is_end(node) || !is_leftover(node)) continue;
      wanted_[node] = false;
      pending.insert(pending.end(), flow_.producers(node).begin(), flow_.producers(node).end());
    }
  }

  // For an end: whether the prediction lies before it.
  bool is_leftover(int node) const {
    const bool has_consumers = !flow_.consumers(node).empty();
    // A size, unless someone has named it.
    if (!roles_.has_data[node]) return has_consumers || !flow_.is(node, {"Identity"});
    return has_consumers && has_scores_ && !(before_scores_[node] && is_prediction(node));
  }

  // For a node that only losses, metrics and housekeeping use.
  bool is_prediction(int node) const {
    if (roles_.weighted[node] || flow_.is(node, {"Softmax", "Sigmoid", "Tanh", "Merge"}))
      return true;
    if (prepares_for_score(node)) return false;
    const int source = body_.input(node, 0).node;
    if (flow_.is(node, {"Identity"})) {
      return source != Edge::kNoNode && !prepares_for_score(source) &&
             !has_wanted_consumer(source, node) &&
             (is_compared(node) || roles_.weighted[source] || is_compared(source) ||
              flow_.is(source, {"Softmax", "Sigmoid", "Tanh"}));
    }
    if (flow_.is(node, {"Reshape", "Squeeze"}) && source != Edge::kNoNode) {
      // A cross-entropy flattens the logits to a shape that it works out.
      const int shape = body_.input(node, 1).node;
      if (has_wanted_consumer(source, node) || flow_.is(shape, {"ConcatV2"})) return false;
    }
    return is_compared(node);
  }

  // What a loss or a metric does to a prediction before it meets the labels.
  bool prepares_for_score(int node) const {
    return flow_.is(
        node, {"Log", "Log1p", "LogSoftmax", "Neg", "Cast", "ArgMax", "ArgMin", "TopKV2", "Round",
               "Sign", "Greater", "GreaterEqual", "Less", "LessEqual", "StopGradient", "Switch"});
  }

  // Whether a score sets the node against data that no weight has touched.
  bool is_compared(int node) const {
    const auto is_target = [&](int other) {
      return roles_.has_data[other] && !roles_.computed[other];
    };
    return std::ranges::any_of(flow_.consumers(node), [&](int consumer) {
      return is_loss_op(flow_, consumer) ||
             (before_scores_[consumer] &&
              std::ranges::any_of(flow_.producers(consumer), is_target));
    });
  }

  bool all_consumers_are(int node, std::initializer_list<std::string_view> parts) const {
    const std::vector<int>& consumers = flow_.consumers(node);
    return !consumers.empty() && std::ranges::all_of(consumers, [&](int consumer) {
      return flow_.op_contains(consumer, parts);
    });
  }

  bool is_result(int node) const {
    const bool is_pivot =
        flow_.is(node, {"Identity"}) && is_switch_op(body_.op(body_.input(node, 0).node));
    if (is_pivot || body_.inputs(node).empty() || flow_.is(node, {"Exit", "Switch"})) return false;
    if (flow_.consumers(node).empty()) return !flow_.is_awaited(node) && node < first_inlined_;
    return !all_consumers_are(node, {"Assert", "Assign"});
  }

  // Left over from building the graph, or made only to be logged. An Identity is how people name
  // an output, except for the one that each conditional makes of its predicate.
  bool is_stray(int node) const {
    if (all_consumers_are(node, {"Summary"}) || body_[node].name.ends_with("pred_id")) return true;
    return is_network_ && !roles_.computed[node] &&
           !(flow_.is(node, {"Identity"}) && !before_scores_[node]);
  }

  const Body& body_;
  const DataFlow flow_;
  const Roles roles_;
  int first_inlined_;
  NodeSet before_scores_;
  bool has_scores_ = false;
  bool is_network_ = false;  // in plain arithmetic, a result needs no weights
  NodeSet wanted_;
};

}  // namespace

std::vector<Edge> likely_outputs(const Body& body, const std::set<Edge>& fed, int first_inlined) {
  return Finder(body, fed, first_inlined).find();
}

}  // namespace forge::tensorflow
