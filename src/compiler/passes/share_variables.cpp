#include "compiler/passes/share_variables.h"

#include <fmt/format.h>

#include <limits>
#include <set>

#include "compiler/passes.h"

namespace forge::compiler {
namespace {

bool may_assign(const Graph& graph) {
  bool found = false;
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) found = found || node.op == Op::AssignVariable;
  });
  return found;
}

// The variables that stay once branches are folded, such as those for training.
std::set<std::string> state_of(Graph copy) {
  widen(copy);
  simplify(copy);
  std::set<std::string> names;
  for (const ValueId id : copy.variables) {
    if (copy.variable_names.contains(id)) names.insert(copy.variable_names.at(id));
  }
  return names;
}

void share(const std::vector<Graph*>& graphs, const std::set<std::string>& names,
           uint16_t& last_number) {
  constexpr uint16_t kMaxNumber = std::numeric_limits<uint16_t>::max();
  std::map<std::string, uint16_t> numbers;
  for (const std::string& name : names) {
    if (last_number == kMaxNumber) {
      throw Error(Fault::model,
                  fmt::format("{}: the library's models assign more than {} variables",
                              graphs[0]->source, kMaxNumber),
                  "leave out the signatures that train it");
    }
    numbers[name] = ++last_number;
  }
  for (Graph* graph : graphs) {
    for (const auto& [id, name] : graph->variable_names) {
      if (numbers.contains(name)) graph->shared_variables[id] = numbers.at(name);
    }
  }
}

}  // namespace

void share_variables(const std::vector<Graph*>& graphs, uint16_t& last_number) {
  if (graphs.size() < 2) return;
  // A variable that is no longer a constant may open a branch that assigns another.
  for (std::set<std::string> shared;;) {
    std::set<std::string> more;
    for (const Graph* graph : graphs) {
      if (may_assign(*graph)) more.merge(state_of(*graph));
    }
    std::erase_if(more, [&](const std::string& name) { return shared.contains(name); });
    if (more.empty()) return;
    share(graphs, more, last_number);
    shared.merge(more);
  }
}

}  // namespace forge::compiler
