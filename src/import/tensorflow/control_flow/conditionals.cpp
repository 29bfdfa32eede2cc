// The part of Structure that finds conditionals.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "import/tensorflow/control_flow/postorder.h"
#include "import/tensorflow/control_flow/structure.h"
#include "runtime/program.h"

namespace forge::tensorflow {

void check_nesting(size_t depth) {
  if (depth <= rt::kMaxBlockDepth) return;
  throw std::length_error(
      fmt::format("loops and conditionals are nested more than {} deep", rt::kMaxBlockDepth));
}

void Structure::find_conditionals() {
  std::map<Edge, std::vector<Conditional::Result>> by_predicate;
  const auto find_guard = [&](int node) {
    Guard guard;
    if (const Loop* loop = loop_of(node)) {
      for (const int enter : loop->enters) {
        for (const Edge input : body_.inputs(enter)) guard.merge(guard_of(input));
      }
    } else if (plain_dependencies(node).empty()) {
      // Inside a loop, guards start afresh.
    } else if (body_.op(node) == "Merge") {
      guard = merge_guards(node, by_predicate);
    } else {
      for (const Edge input : body_.inputs(node)) guard.merge(guard_of(input));
    }
    check_nesting(guard.size());
    guards_[node] = std::move(guard);
  };
  in_postorder(
      body_, needed_, [&](int node) { return plain_dependencies(node); },
      [&](int node) { return guards_.contains(node); }, find_guard);
  for (const auto& [predicate, merges] : by_predicate) group_merges(predicate, merges);
}

Structure::Guard Structure::guard_of(Edge edge) const {
  const auto found = guards_.find(edge.node);
  if (found == guards_.end() || is_fed(edge)) return {};
  Guard guard = found->second;
  if (is_switch_op(body_.op(edge.node)) && !edge.is_control() && !is_loop_switch(edge.node)) {
    Edge predicate = body_.input(edge.node, 1);
    while (body_.op(predicate.node) == "Identity" && !is_fed(predicate)) {
      predicate = body_.input(predicate.node, 0);
    }
    guard.emplace(predicate, edge.port);
  }
  return guard;
}

Structure::Guard Structure::merge_guards(
    int merge, std::map<Edge, std::vector<Conditional::Result>>& by_predicate) {
  std::vector<Guard> guards;
  for (const Edge input : body_.inputs(merge)) {
    if (!input.is_control()) guards.push_back(guard_of(input));
  }
  if (guards.empty()) return {};

  Guard common;
  bool chosen = false;
  for (const auto& condition : guards[0]) {
    const auto has = [](auto wanted) {
      return [=](const Guard& guard) { return guard.contains(wanted); };
    };
    if (std::ranges::all_of(guards, has(condition))) {
      common.insert(condition);
      continue;
    }
    // The Merge chooses by this predicate if each of its values has an input.
    std::vector<int> input_for_value;
    for (int value = 0; value < static_cast<int>(guards.size()); ++value) {
      const auto input = std::ranges::find_if(guards, has(std::pair(condition.first, value)));
      if (input != guards.end())
        input_for_value.push_back(static_cast<int>(input - guards.begin()));
    }
    if (chosen || input_for_value.size() != guards.size()) continue;
    by_predicate[condition.first].push_back({merge, std::move(input_for_value)});
    chosen = true;
  }
  return common;
}

// Merges that share work in their branches become one conditional, so that it is done once. Others
// stay apart: one may feed the next, as with a stack of batch norms on one is_training flag.
void Structure::group_merges(Edge predicate, const std::vector<Conditional::Result>& merges) {
  const auto in_branch = [&](int node) {
    const Guard& guard = guards_.at(node);
    const auto first = guard.lower_bound({predicate, 0});
    return first != guard.end() && first->first == predicate;
  };
  // An optimiser may have shared these between conditionals, and they cost nothing to repeat.
  const auto is_trivial = [&](int node) {
    return body_.op(node) == "Const" ||
           (body_.op(node) == "Identity" && body_.inputs(node).size() == 1 &&
            is_switch_op(body_.op(body_.input(node, 0).node)));
  };

  std::vector<size_t> leaders(merges.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader = [&](size_t i) {
    while (leaders[i] != i) i = leaders[i] = leaders[leaders[i]];
    return i;
  };

  std::unordered_map<int, size_t> first_user;
  std::vector<std::vector<int>> outside(merges.size());
  for (size_t i = 0; i < merges.size(); ++i) {
    std::vector<int> pending = plain_dependencies(merges[i].merge);
    std::unordered_set<int> seen;
    while (!pending.empty()) {
      const int node = pending.back();
      pending.pop_back();
      if (!seen.insert(node).second) continue;
      if (!in_branch(node)) {
        outside[i].push_back(node);
      } else if (is_trivial(node) || first_user.try_emplace(node, i).second) {
        for (const int source : plain_dependencies(node)) pending.push_back(source);
      } else {
        leaders[leader(i)] = leader(first_user[node]);
      }
    }
  }

  for (size_t i = 0; i < merges.size(); ++i) {
    Conditional& conditional = conditionals_[merges[leader(i)].merge];
    conditional.predicate = predicate;
    conditional.results.push_back(merges[i]);
    conditional.dependencies.insert(conditional.dependencies.end(), outside[i].begin(),
                                    outside[i].end());
    conditional_of_merge_[merges[i].merge] = &conditional;
  }
}

}  // namespace forge::tensorflow
