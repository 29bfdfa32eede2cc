#include "import/tensorflow/control_flow/structure.h"

#include <algorithm>

namespace forge::tensorflow {

Structure::Structure(const Body& body, const std::vector<Edge>& roots, std::set<Edge> fed)
    : body_(body), fed_(std::move(fed)) {
  find_needed(roots);
  if (std::ranges::any_of(needed_, [&](int node) { return body_.op(node) == "Merge"; })) {
    find_loops();
    find_conditionals();
  }
}

bool Structure::is_fed(Edge edge) const {
  if (!edge.is_control()) return fed_.contains(edge);
  const auto next = fed_.lower_bound(edge);
  return next != fed_.end() && next->node == edge.node;
}

std::vector<int> Structure::sources(const std::vector<Edge>& edges) const {
  std::vector<int> nodes;
  for (const Edge edge : edges) {
    if (edge.node != Edge::kNoNode && !is_fed(edge)) nodes.push_back(edge.node);
  }
  return nodes;
}

void Structure::find_needed(const std::vector<Edge>& roots) {
  std::vector<bool> seen(body_.size());
  std::vector<int> pending = sources(roots);
  while (!pending.empty()) {
    const int node = pending.back();
    pending.pop_back();
    if (seen[node]) continue;
    seen[node] = true;
    needed_.push_back(node);
    for (const int source : sources(body_.inputs(node))) pending.push_back(source);
  }
  std::ranges::sort(needed_);
}

bool Structure::is_loop_switch(int node) const {
  return body_.op(node) == "Switch" && body_.op(body_.input(node, 1).node) == "LoopCond";
}

// Each variable is Enter -> Merge -> Switch -> Exit, with NextIteration as the Merge's other input.
void Structure::find_loops() {
  const auto frame_of = [&](int enter) -> Loop& {
    const auto* name = find_attr<std::string>(body_[enter], "frame_name");
    return loops_[name != nullptr ? *name : ""];
  };

  std::unordered_map<int, std::pair<Loop*, size_t>> variable_of_merge;
  for (const int node : needed_) {
    if (body_.op(node) == "Enter") {
      Loop& loop = frame_of(node);
      loop.enters.push_back(node);
      for (const int source : sources(body_.inputs(node))) loop.dependencies.push_back(source);
    } else if (body_.op(node) == "Merge") {
      Edge first = body_.input(node, 0);
      Edge next = body_.input(node, 1);
      if (body_.op(next.node) == "Enter") std::swap(first, next);
      if (body_.op(first.node) != "Enter" || body_.op(next.node) != "NextIteration") continue;
      if (is_fed(first)) continue;
      Loop& loop = frame_of(first.node);
      variable_of_merge[node] = {&loop, loop.variables.size()};
      loop.variables.push_back({node, first, next});
    }
  }

  for (const int node : needed_) {
    const int source = body_.input(node, 0).node;
    if (body_.op(node) != "Exit" || !is_loop_switch(source)) continue;
    const auto variable = variable_of_merge.find(body_.input(source, 0).node);
    if (variable == variable_of_merge.end()) continue;
    Loop& loop = *variable->second.first;
    loop.exits.emplace_back(node, variable->second.second);
    loop.condition = body_.input(source, 1);
    loop_of_exit_[node] = &loop;
  }
}

std::vector<int> Structure::plain_dependencies(int node) const {
  if (const Loop* loop = loop_of(node)) return loop->dependencies;
  // The body of a loop does not compute the condition again.
  if (is_loop_switch(node)) return sources({body_.input(node, 0)});
  const bool begins_round =
      body_.op(node) == "Merge" && (body_.op(body_.input(node, 0).node) == "NextIteration" ||
                                    body_.op(body_.input(node, 1).node) == "NextIteration");
  if (begins_round || body_.op(node) == "Enter") return {};
  return sources(body_.inputs(node));
}

std::vector<int> Structure::dependencies(int node) const {
  const Conditional* conditional = conditional_of(node);
  return conditional != nullptr ? conditional->dependencies : plain_dependencies(node);
}

const Loop* Structure::loop_of(int exit) const {
  const auto found = loop_of_exit_.find(exit);
  return found != loop_of_exit_.end() ? found->second : nullptr;
}

const Conditional* Structure::conditional_of(int merge) const {
  const auto found = conditional_of_merge_.find(merge);
  return found != conditional_of_merge_.end() ? found->second : nullptr;
}

}  // namespace forge::tensorflow
