#include "verify/divergence.h"

#include <fmt/format.h>

#include "compiler/passes.h"
#include "import/load.h"
#include "verify/npy.h"

namespace forge::verify {
namespace {

// The strictest that any output has, since an error at a node may reach any of them.
Tolerance tolerance_on_the_way(const Trial& trial) {
  Tolerance strictest = trial.rules.outputs.front().tolerance;
  for (const OutputRule& rule : trial.rules.outputs) {
    if (rule.tolerance.limit < strictest.limit) strictest = rule.tolerance;
  }
  return strictest;
}

// Compares the values that the main block's nodes compute. A loop or a branch counts as one node.
class NodeSearch {
 public:
  NodeSearch(Graph graph, const Trial& trial, const Run& run)
      : graph_(std::move(graph)), trial_(trial), run_(run) {
    // What is left is just what runs, and all of it can be compiled.
    compiler::widen(graph_);
    compiler::simplify(graph_);
    list_probes();
    reference_ = run_reference(cut_to(all_probes()), *trial_.subject, trial_.inputs);
  }

  Divergence find() const {
    if (probes_.empty()) return {};
    if (std::optional<Divergence> found = first_among(all_probes())) return *found;

    // Watching every value keeps nodes from being fused. So the fault is in a fused step, and this
    // looks for the shortest start of the model that has it.
    size_t right = 0;
    size_t wrong = probes_.size();
    std::optional<Divergence> found = first_among(alive_after(wrong));
    while (found && wrong - right > 1) {
      const size_t middle = (right + wrong) / 2;
      const std::optional<Divergence> earlier = first_among(alive_after(middle));
      (earlier ? wrong : right) = middle;
      if (earlier) found = earlier;
    }
    if (!found)
      return {"", "no node differs from the reference kernels by more than the tolerance"};
    found->message += "; this shows only when it is fused with the nodes before it";
    return *found;
  }

 private:
  struct Probe {
    ValueId value;
    size_t node;
    size_t last_user;  // past all nodes for an output
  };

  void list_probes() {
    const std::vector<Node>& nodes = graph_.main.nodes;
    std::map<ValueId, size_t> last_users;
    for (size_t at = 0; at < nodes.size(); ++at) {
      for (const ValueId input : nodes[at].inputs) last_users[input] = at;
      for (const Block& inner : nodes[at].blocks) {
        for_each_block(inner, [&](const Block& block) {
          for (const ValueId result : block.results) last_users[result] = at;
          for (const Node& node : block.nodes) {
            for (const ValueId input : node.inputs) last_users[input] = at;
          }
        });
      }
    }
    for (const ValueId result : graph_.main.results) last_users[result] = nodes.size();

    for (size_t at = 0; at < nodes.size(); ++at) {
      for (const ValueId value : nodes[at].outputs) {
        if (graph_[value].dtype == DType::list || !last_users.contains(value)) continue;
        probes_.push_back({value, at, last_users[value]});
      }
    }
  }

  std::vector<size_t> all_probes() const {
    std::vector<size_t> all(probes_.size());
    for (size_t i = 0; i < all.size(); ++i) all[i] = i;
    return all;
  }

  // Those of the first `count` probes that the rest of the model still needs.
  std::vector<size_t> alive_after(size_t count) const {
    std::vector<size_t> alive;
    for (size_t i = 0; i < count; ++i) {
      if (probes_[i].last_user > probes_[count - 1].node) alive.push_back(i);
    }
    return alive;
  }

  Graph cut_to(const std::vector<size_t>& watched) const {
    Graph cut = graph_;
    cut.main.results.clear();
    cut.output_names.clear();
    cut.output_quantization.clear();
    for (const size_t probe : watched) {
      cut.main.results.push_back(probes_[probe].value);
      cut.output_names.push_back(std::to_string(probe));
    }
    return cut;
  }

  std::optional<Divergence> first_among(const std::vector<size_t>& watched) const {
    const std::vector<Array> actual =
        run_graph(cut_to(watched), *trial_.subject, trial_.inputs, run_);
    for (size_t i = 0; i < watched.size(); ++i) {
      const Comparison result =
          compare(actual[i], reference_[watched[i]], tolerance_on_the_way(trial_));
      if (result.passed) continue;
      const Origin& origin = graph_.main.nodes[probes_[watched[i]].node].origin;
      return Divergence{
          origin.name,
          fmt::format("the first node to diverge from the reference kernels is '{}' ({}): {}",
                      origin.name, origin.op, result.message)};
    }
    return std::nullopt;
  }

  Graph graph_;
  const Trial& trial_;
  const Run& run_;
  std::vector<Probe> probes_;
  std::vector<Array> reference_;  // by probe
};

std::optional<Divergence> first_recorded_tensor(const Trial& trial) {
  if (trial.tensors.empty()) return std::nullopt;
  importer::Selection selection = trial.subject->selection;
  selection.outputs.clear();
  for (const auto& [name, file] : trial.tensors) selection.outputs.push_back({{}, name});
  const std::vector<Array> actual =
      run_reference(importer::load(selection).graph, *trial.subject, trial.inputs);
  for (size_t i = 0; i < actual.size(); ++i) {
    const auto& [name, file] = trial.tensors[i];
    const Comparison result =
        compare(actual[i], read_tensor_file(file), tolerance_on_the_way(trial));
    if (result.passed) continue;
    return Divergence{name, fmt::format("the first node to diverge from the recording is '{}': {}",
                                        name, result.message)};
  }
  return std::nullopt;
}

// None if the reference kernels pass.
std::optional<Divergence> divergence_from_recording(const Graph& graph, const Trial& trial) {
  for (const auto& [output, result] :
       judge(trial, run_reference(graph, *trial.subject, trial.inputs))) {
    if (result.passed) continue;
    const std::string& name = trial.subject->outputs()[output].name;
    Divergence found = first_recorded_tensor(trial).value_or(Divergence{
        name,
        fmt::format("the first recorded node to diverge is '{}'{}", name,
                    trial.tensors.empty() ? "; record with --tensors to look before it" : "")});
    found.message +=
        "\nthe reference kernels miss the case too, so the target is not at fault: is the case "
        "from "
        "this model?";
    return found;
  }
  return std::nullopt;
}

}  // namespace

Divergence find_divergence(const Trial& trial, const Run& run) {
  try {
    Graph graph = importer::load(trial.subject->selection).graph;
    if (trial.is_recorded) {
      if (std::optional<Divergence> found = divergence_from_recording(graph, trial)) return *found;
    }
    return NodeSearch(std::move(graph), trial, run).find();
  } catch (const Error& error) {
    // The mismatch itself is the news, and must not be lost to this.
    return {"",
            "the first node to diverge could not be found: " + error.problems().front().message};
  }
}

}  // namespace forge::verify
