#include "import/tensorflow/convert/body_importer.h"

#include <fmt/format.h>

#include <algorithm>

#include "import/tensorflow/control_flow/postorder.h"
#include "import/tensorflow/control_flow/structure.h"
#include "import/tensorflow/convert/blocks.h"
#include "import/tensorflow/convert/consumed_types.h"

namespace forge::tensorflow {
namespace {

constexpr std::string_view kFrameOps[] = {
    "Enter",   "Exit",     "LoopCond",         "Merge",     "NextIteration", "Switch", "RefEnter",
    "RefExit", "RefMerge", "RefNextIteration", "RefSwitch", "_SwitchN"};

// The nodes imported so far into one block. It also sees those of the blocks around it.
struct Scope {
  const Scope* outer;
  std::vector<Node>& nodes;
  std::unordered_map<int, std::vector<ValueId>> outputs = {};

  const std::vector<ValueId>* find(int node) const {
    for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
      const auto found = scope->outputs.find(node);
      if (found != scope->outputs.end()) return &found->second;
    }
    return nullptr;
  }
};

ValueId refuse_stray(GraphBuilder& at) {
  return at.emit_unsupported(
      {}, {{"the node is not part of a complete loop, or of a conditional on one predicate",
            "choose inputs and outputs outside loops and branches; if they are, write the choice "
            "with tf.cond or tf.case and export the model again"}});
}

// A library writes no logs.
bool only_logs(std::string_view op) {
  return op == "PrintV2" || op == "Timestamp" || op.starts_with("Debug") ||
         op.find("Summary") != std::string_view::npos;
}

std::set<Edge> keys_of(const std::map<Edge, ValueId>& feeds) {
  std::set<Edge> edges;
  for (const auto& [edge, value] : feeds) edges.insert(edge);
  return edges;
}

class BodyImporter {
 public:
  BodyImporter(Importer& importer, const Body& body, const std::map<Edge, ValueId>& feeds,
               const std::vector<Edge>& results, bool is_function)
      : importer_(importer),
        body_(body),
        feeds_(feeds),
        results_(results),
        structure_(body, results, keys_of(feeds)),
        is_function_(is_function) {}

  // Imports what the edges need into the scope, and gives the values of those that are tensors.
  std::vector<ValueId> import(Scope& scope, const std::vector<Edge>& edges) {
    in_postorder(
        body_, structure_.sources(edges), [&](int node) { return structure_.dependencies(node); },
        [&](int node) { return scope.find(node) != nullptr; },
        [&](int node) { import_node(scope, node); });
    std::vector<ValueId> values;
    for (const Edge edge : edges) {
      if (edge.is_control()) continue;
      GraphBuilder at = out(scope, edge.node);
      values.push_back(value_of(scope, at, edge, "a result"));
    }
    return values;
  }

 private:
  GraphBuilder out(Scope& scope, int node) {
    Origin origin{"?", "?"};
    if (node != Edge::kNoNode) origin = {body_[node].name, body_[node].op};
    return {importer_.graph(), scope.nodes, std::move(origin)};
  }

  ValueId value_of(const Scope& scope, GraphBuilder& at, Edge edge, std::string_view written_as) {
    if (const auto feed = feeds_.find(edge); feed != feeds_.end()) return feed->second;
    const std::vector<ValueId>* outputs = scope.find(edge.node);
    if (outputs == nullptr && edge.node != Edge::kNoNode) return refuse_stray(at);
    if (outputs == nullptr) {
      return at.emit_unsupported({},
                                 {{fmt::format("its input '{}' is not in the graph", written_as),
                                   "the file may be cut short; export or copy it again"}});
    }
    if (static_cast<size_t>(edge.port) < outputs->size()) return (*outputs)[edge.port];
    if (outputs->size() == 1 && importer_.is_unsupported(outputs->front())) return outputs->front();
    return at.emit_unsupported(
        {}, {{fmt::format("there is no tensor '{}', as that node has {} outputs", body_.name(edge),
                          outputs->size()),
              {}}});
  }

  std::vector<ValueId> inputs_of(const Scope& scope, GraphBuilder& at, int node,
                                 size_t most = SIZE_MAX) {
    std::vector<ValueId> values;
    const std::vector<Edge>& edges = body_.inputs(node);
    for (size_t i = 0; i < edges.size() && i < most; ++i) {
      if (edges[i].is_control()) continue;
      values.push_back(value_of(scope, at, edges[i], body_[node].inputs[i]));
    }
    return values;
  }

  void import_node(Scope& scope, int node) {
    GraphBuilder at = out(scope, node);
    if (const Loop* loop = structure_.loop_of(node)) {
      import_loop(scope, at, *loop);
    } else if (const Conditional* conditional = structure_.conditional_of(node)) {
      import_conditional(scope, at, *conditional);
    } else if (std::ranges::count(kFrameOps, body_[node].op) > 0) {
      scope.outputs[node] = import_frame_op(scope, at, node);
      importer_.count_node(scope.outputs[node].size());
    } else {
      scope.outputs[node] = importer_.import_node(at, body_[node], inputs_of(scope, at, node));
      add_to_refusal(scope, node);
    }
  }

  // If the node was refused: what its place in the graph says of the ways around it.
  void add_to_refusal(Scope& scope, int node) {
    if (scope.nodes.empty() || scope.nodes.back().outputs != scope.outputs[node]) return;
    Node& refused = scope.nodes.back();
    if (!refused.refusal || refused.origin.name != body_[node].name) return;
    if (used_.empty()) find_uses();
    Refusal refusal = *refused.refusal;
    const bool can_be_named = !is_function_ && scope.outer == nullptr;
    const auto first_use = used_.lower_bound({node, 0});
    const auto last_use = used_.lower_bound({node + 1, Edge::kControl});
    if (first_use == last_use && is_run_for_its_effect(node, refusal)) {
      refusal.has_effect = true;
      if (can_be_named && refusal.problem.hint.empty()) {
        refusal.problem.hint =
            fmt::format("the model runs it for its effect; to leave it out, pass --set {}=true",
                        body_[node].name);
      }
    }
    for (auto edge = first_use; can_be_named && edge != last_use; ++edge) {
      const bool needs_type = refusal.missing_kernel && !consumed_types_.contains(*edge);
      refusal.cut_at.push_back(body_.name(*edge) + (needs_type ? "=TYPE:SHAPE" : ""));
    }
    const Edge before = body_.input(node, 0);
    if (can_be_named && is_computed(before)) refusal.stop_at = body_.name(before);
    refused.refusal = std::make_shared<const Refusal>(std::move(refusal));
  }

  void find_uses() {
    used_.insert(results_.begin(), results_.end());
    for (const int needed : structure_.needed()) {
      used_.insert(body_.inputs(needed).begin(), body_.inputs(needed).end());
    }
    for (int node = 0; node < body_.size(); ++node) {
      for (const Edge input : body_.inputs(node)) {
        if (!input.is_control()) has_consumers_.insert(input.node);
      }
    }
    consumed_types_ = consumed_types(body_);
  }

  // Nothing takes its results, so it may be a check, or change something.
  bool is_run_for_its_effect(int node, const Refusal& refusal) const {
    const std::string_view op = body_.op(node);
    const bool is_opaque = refusal.missing_kernel || op.ends_with("StatefulPartitionedCall");
    return is_opaque && !only_logs(op) && !has_consumers_.contains(node);
  }

  bool is_computed(Edge edge) const {
    if (edge.node == Edge::kNoNode || edge.is_control() || feeds_.contains(edge)) return false;
    const std::vector<Edge>& inputs = body_.inputs(edge.node);
    return !inputs.empty() && !inputs[0].is_control();
  }

  // What is left of these ops once the loops and conditionals are found passes its input on.
  std::vector<ValueId> import_frame_op(const Scope& scope, GraphBuilder& at, int node) {
    const std::string_view op = body_.op(node);
    const auto data_inputs = std::ranges::count(body_.inputs(node), false, &Edge::is_control);
    if (op == "Merge" && data_inputs > 1) {
      const std::vector<ValueId> inputs = inputs_of(scope, at, node);
      for (const ValueId input : inputs) {
        if (at.dtype(input) == DType::invalid) return {at.emit_unsupported(inputs, {})};
        if (at.dtype(input) == at.dtype(inputs[0])) continue;
        return {refuse_branch_types(at, at.dtype(inputs[0]), at.dtype(input))};
      }
    }
    const bool is_switch = is_switch_op(op);
    if (op == "Enter" || op == "Exit" || data_inputs != (is_switch ? 2 : 1))
      return {refuse_stray(at)};
    const ValueId input = inputs_of(scope, at, node, 1).at(0);
    if (op == "Merge") return {input, at.scalar(DType::i32, 0)};
    const auto* count = find_attr<int64_t>(body_[node], "num_outs");
    return std::vector<ValueId>(count != nullptr ? std::clamp<int64_t>(*count, 1, UINT16_MAX) : 2,
                                input);
  }

  void import_conditional(Scope& scope, GraphBuilder& at, const Conditional& conditional) {
    const auto import_branch = [&](size_t value, GraphBuilder& inside) {
      Scope branch{&scope, inside.nodes()};
      std::vector<ValueId> results;
      for (const auto& [merge, input_for_value] : conditional.results) {
        const int input = input_for_value[std::min(value, input_for_value.size() - 1)];
        results.push_back(import(branch, {body_.input(merge, input)})[0]);
        results.push_back(inside.scalar(DType::i32, input));
      }
      return results;
    };
    ValueId selector = value_of(scope, at, conditional.predicate, "the predicate");
    selector = importer_.as_tensor(at, selector);
    if (at.dtype(selector) != DType::i32) selector = as_selector(importer_, at, selector);
    const size_t branch_count = conditional.results[0].input_for_value.size();
    const std::vector<ValueId> outputs =
        emit_case(importer_, at, selector, branch_count, import_branch);
    for (size_t i = 0; i < conditional.results.size(); ++i) {
      scope.outputs[conditional.results[i].merge] = {outputs[2 * i], outputs[2 * i + 1]};
    }
  }

  void import_loop(Scope& scope, GraphBuilder& at, const Loop& loop) {
    Scope frame{&scope, scope.nodes};
    for (const int enter : loop.enters) frame.outputs[enter] = inputs_of(scope, at, enter, 1);

    std::vector<ValueId> first;
    std::vector<Edge> next;
    for (const Loop::Variable& variable : loop.variables) {
      first.push_back(value_of(frame, at, variable.first, "a loop's first value"));
      next.push_back(variable.next);
    }
    const auto part = [&](std::vector<Edge> results) {
      return [&, results = std::move(results)](const std::vector<ValueId>& state,
                                               GraphBuilder& inside) {
        Scope iteration{&frame, inside.nodes()};
        for (size_t i = 0; i < state.size(); ++i)
          iteration.outputs[loop.variables[i].merge] = {state[i]};
        return import(iteration, results);
      };
    };
    const std::vector<ValueId> last =
        emit_while(importer_, at, first, part({loop.condition}), part(next));
    for (const auto& [exit, variable] : loop.exits) scope.outputs[exit] = {last[variable]};
  }

  Importer& importer_;
  const Body& body_;
  const std::map<Edge, ValueId>& feeds_;
  const std::vector<Edge>& results_;
  Structure structure_;
  bool is_function_;
  // These are found only once a node is refused.
  std::set<Edge> used_;
  std::set<int> has_consumers_;
  std::map<Edge, DType> consumed_types_;
};

}  // namespace

std::vector<ValueId> import_body(Importer& importer, const Body& body,
                                 const std::map<Edge, ValueId>& feeds,
                                 const std::vector<Edge>& results, std::vector<Node>& nodes,
                                 bool is_function) {
  Scope scope{nullptr, nodes};
  return BodyImporter(importer, body, feeds, results, is_function).import(scope, results);
}

std::span<const std::string_view> frame_ops() {
  return kFrameOps;
}

}  // namespace forge::tensorflow
