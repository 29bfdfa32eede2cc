#include <fmt/format.h>

#include <map>
#include <set>

#include "compiler/passes.h"
#include "support/log.h"

namespace forge::compiler {
namespace {

constexpr int kNoOutput = -1;

// For each value, one of the model's outputs that depends on it.
std::vector<int> dependent_outputs(const Graph& graph) {
  std::vector<int> output_of(graph.values.size(), kNoOutput);
  for (size_t i = graph.main.results.size(); i-- > 0;) {
    output_of[graph.main.results[i]] = static_cast<int>(i);
  }
  for (auto node = graph.main.nodes.rbegin(); node != graph.main.nodes.rend(); ++node) {
    int output = kNoOutput;
    for (const ValueId id : node->outputs) output = std::max(output, output_of[id]);
    const auto mark = [&](const std::vector<ValueId>& values) {
      for (const ValueId id : values) {
        if (output_of[id] == kNoOutput) output_of[id] = output;
      }
    };
    mark(node->inputs);
    for (const Block& outer : node->blocks) {
      for_each_block(outer, [&](const Block& block) {
        for (const Node& inner : block.nodes) mark(inner.inputs);
        mark(block.results);
      });
    }
  }
  return output_of;
}

std::string and_more(size_t others) {
  return others > 0 ? fmt::format(", and {} more", others) : "";
}

// Nodes that were refused for one reason.
struct Group {
  const Node* first;
  size_t others = 0;
};

Problem describe(const Graph& graph, const Group& group, const std::vector<int>& output_of) {
  const Node& node = *group.first;
  const Refusal& refusal = *node.refusal;
  const std::string more = and_more(group.others);
  if (!refusal.missing_kernel) {
    return {fmt::format("{}: {} ({} node '{}'{})", graph.source, refusal.problem.message,
                        node.origin.op, node.origin.name, more),
            refusal.problem.hint};
  }

  std::string hint = refusal.problem.hint;
  if (hint.empty()) {
    hint = refusal.cut_at.empty()
               ? "choose other outputs with --output, or export the model without this op"
               : "to cut the graph after it, pass";
    for (const std::string& tensor : refusal.cut_at) hint += " --input " + tensor;
    if (!refusal.stop_at.empty()) hint += "; to stop before it, pass --output " + refusal.stop_at;
  }
  if (const int output = node.outputs.empty() ? kNoOutput : output_of[node.outputs[0]];
      output != kNoOutput) {
    hint = fmt::format("needed by output '{}'; {}", graph.output_names[output], hint);
  }
  return {fmt::format("{}: {} (node '{}'{})", graph.source, refusal.problem.message,
                      node.origin.name, more),
          hint};
}

}  // namespace

void warn(const Graph& graph) {
  std::map<std::string, std::set<std::string>> nodes_by_warning;
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) {
      if (!node.origin.warning.empty())
        nodes_by_warning[node.origin.warning].insert(node.origin.name);
    }
  });
  for (const auto& [warning, nodes] : nodes_by_warning) {
    log::warning(fmt::format("{}: node '{}'{}: {}", graph.source, *nodes.begin(),
                             and_more(nodes.size() - 1), warning));
  }
}

void check(const Graph& graph) {
  std::vector<Group> groups;
  std::map<std::pair<std::string, std::string>, size_t> group_of;
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) {
      if (!node.refusal || node.refusal->problem.message.empty()) continue;
      const auto [entry, is_new] =
          group_of.try_emplace({node.refusal->problem.message, node.origin.op}, groups.size());
      if (is_new) {
        groups.push_back({&node});
      } else {
        ++groups[entry->second].others;
      }
    }
  });

  std::vector<Problem> problems;
  if (!groups.empty()) {
    const std::vector<int> output_of = dependent_outputs(graph);
    for (const Group& group : groups) problems.push_back(describe(graph, group, output_of));
  }
  for (size_t i = 0; i < graph.main.results.size(); ++i) {
    if (graph[graph.main.results[i]].dtype != DType::list) continue;
    problems.push_back({fmt::format("{}: output '{}' is a list of tensors, not a tensor",
                                    graph.source, graph.output_names[i]),
                        "pass --output the node that stacks it"});
  }
  if (!problems.empty()) throw Error(Fault::model, std::move(problems));
}

}  // namespace forge::compiler
