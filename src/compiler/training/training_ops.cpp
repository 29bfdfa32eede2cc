// Decides what becomes of the layers that a model's file leaves in training mode.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/passes.h"
#include "compiler/training/layers.h"
#include "support/log.h"
#include "support/text.h"

namespace forge::compiler {
namespace {

// What is left of a TrainingLayer once the graph has changed.
struct Finding {
  std::string what;
  std::string name;
  ValueId output;
  std::map<ValueId, ValueId> bypass;
  std::set<ValueId> switches;  // the model's inputs that its rate or its branch depends on
  bool has_unknown_rate;
  bool may_be_meant;
};

bool may_have_training_layers(const Graph& graph) {
  bool found = false;
  for_each_block(graph.main, [&](const Block& block) {
    found = found || std::ranges::any_of(block.nodes, [](const Node& node) {
              return has_trait(node.op, rt::kSampler) || node.op == Op::ChannelMoments ||
                     node.op == Op::AssignVariable;
            });
  });
  return found;
}

std::set<ValueId> inputs_behind(const Graph& graph, const Randomness& random,
                                std::vector<ValueId> pending) {
  std::set<ValueId> seen;
  while (!pending.empty()) {
    const ValueId id = pending.back();
    pending.pop_back();
    const Node* node = random.producer(id);
    if (!seen.insert(id).second || node == nullptr || has_trait(node->op, rt::kShapeOnly)) continue;
    append(pending, node->inputs);
    for (const Block& block : node->blocks) append(pending, block.results);
  }
  std::erase_if(seen, [&](ValueId id) { return std::ranges::count(graph.main.params, id) == 0; });
  return seen;
}

std::optional<TrainingLayer> as_random_layer(Graph& graph, const Randomness& random,
                                             const Node& node) {
  // Augmentation may mask or add noise too, but it then has more to remove.
  auto augmentation = as_augmentation(graph, random, node);
  if (augmentation && !augmentation->bypass.empty()) return augmentation;
  if (auto dropout = as_dropout(graph, random, node)) return dropout;
  return augmentation ? augmentation : as_gaussian_noise(graph, random, node);
}

std::vector<Finding> find_all(Graph& graph) {
  const Randomness random(graph);
  std::vector<TrainingLayer> layers = find_batch_norms(graph, random);
  for (const Node* node : random.nodes()) {
    if (const auto layer = as_random_layer(graph, random, *node)) layers.push_back(*layer);
  }
  std::vector<Finding> findings;
  for (const TrainingLayer& layer : layers) {
    std::vector<ValueId> controls = random.selectors(*layer.node);
    if (layer.rate) controls.push_back(*layer.rate);
    findings.push_back({std::string(layer.what), layer.name, layer.node->outputs[0], layer.bypass,
                        inputs_behind(graph, random, controls), layer.rate.has_value(),
                        layer.may_be_meant});
  }
  return findings;
}

void substitute(Graph& graph, const std::map<ValueId, ValueId>& replacements) {
  const auto replace = [&](std::vector<ValueId>& values) {
    for (ValueId& id : values) {
      while (replacements.contains(id)) id = replacements.at(id);
    }
  };
  for_each_block(graph.main, [&](Block& block) {
    for (Node& node : block.nodes) replace(node.inputs);
    replace(block.results);
  });
  simplify(graph);
}

// Tries 0 and 1 for each input that may be a switch, and fixes those that leave fewer findings.
// Gives the flags that do the same.
std::string switch_off(Graph& graph, std::vector<Finding>& findings) {
  std::string flags;
  for (size_t i = 0; i < graph.main.params.size(); ++i) {
    const ValueId input = graph.main.params[i];
    const DType type = graph[input].dtype;
    const Shape shape = graph[input].shape.value_or(Shape{});
    const auto is_switched = [&](const Finding& found) { return found.switches.contains(input); };
    if (shape.count() != 1 || type == DType::string) continue;
    for (const int value : {0, 1}) {
      if (std::ranges::none_of(findings, is_switched)) break;
      Graph trial = graph;
      substitute(trial, {{input, trial.add_constant(Array::scalar(type, value).reshaped(shape))}});
      std::vector<Finding> left = find_all(trial);
      if (left.size() >= findings.size()) continue;
      flags +=
          fmt::format(" --set {}={}", graph.input_names[i],
                      type == DType::boolean ? fmt::to_string(value != 0) : fmt::to_string(value));
      graph = std::move(trial);
      findings = std::move(left);
    }
  }
  return flags;
}

void refuse(Graph& graph, const std::vector<Finding>& findings) {
  const bool can_strip =
      std::ranges::none_of(findings, [](const Finding& found) { return found.bypass.empty(); });
  std::map<ValueId, Problem> problems;
  std::set<std::string> named;
  for (const Finding& found : findings) {
    if (found.may_be_meant && graph.training_ops == TrainingOps::refuse) continue;
    if (!named.insert(found.name).second) continue;
    const char* way_out =
        can_strip ? "pass --training-ops strip to predict without it, or --training-ops keep"
        : found.bypass.empty()
            ? "--training-ops strip cannot remove this one: export the model with training=False "
              "or without the layer, or pass --training-ops keep"
            : "export the model with training=False, or pass --training-ops keep";
    problems[found.output] = {fmt::format("{} is left on in '{}'", found.what, found.name),
                              fmt::format("{} to run it as in training", way_out)};
  }
  for_each_block(graph.main, [&](Block& block) {
    for (Node& node : block.nodes) {
      if (node.outputs.empty() || !problems.contains(node.outputs[0])) continue;
      node.op = Op::unsupported;
      node.refusal = std::make_shared<const Refusal>(Refusal{problems.at(node.outputs[0])});
    }
  });
}

// Those that no other model of the library can read.
std::set<int32_t> own_variables(const Graph& graph) {
  std::set<int32_t> variables;
  for (int32_t i = 0; i < std::ssize(graph.variables); ++i) {
    if (!graph.shared_variables.contains(graph.variables[i])) variables.insert(i);
  }
  return variables;
}

// A generator's state and a moving average have no use once their layers are gone.
void strip(Graph& graph, const std::vector<Finding>& findings) {
  std::map<ValueId, ValueId> bypass;
  for (const Finding& found : findings) bypass.insert(found.bypass.begin(), found.bypass.end());
  substitute(graph, bypass);
  drop_unread_state(graph, own_variables(graph));
  simplify(graph);
}

// An app that feeds a rate has it in hand.
void drop_fed_rates(std::vector<Finding>& findings, TrainingOps choice) {
  std::erase_if(findings, [&](const Finding& found) {
    return found.has_unknown_rate && (choice == TrainingOps::refuse || !found.switches.empty());
  });
}

}  // namespace

void settle_training_ops(Graph& graph, bool warns) {
  if (graph.training_ops == TrainingOps::keep || !may_have_training_layers(graph)) return;
  std::vector<Finding> findings = find_all(graph);
  if (findings.empty()) return;

  if (graph.training_ops == TrainingOps::strip) {
    switch_off(graph, findings);
    strip(graph, findings);
    drop_unused_inputs(graph);
    findings = find_all(graph);
    drop_fed_rates(findings, TrainingOps::strip);
    refuse(graph, findings);
    return;
  }

  Graph switched_off = graph;
  const auto switchable =
      std::ranges::find_if(findings, [](const Finding& found) { return !found.switches.empty(); });
  const std::string what = switchable != findings.end() ? switchable->what : "";
  const std::string flags = switch_off(switched_off, findings);
  drop_fed_rates(findings, TrainingOps::refuse);
  refuse(graph, findings);
  if (!warns) return;
  if (!flags.empty()) {
    log::warning(fmt::format("{}: {} is still in the graph; to switch it off, pass{}", graph.source,
                             what, flags));
  }
  const auto meant = std::ranges::find(findings, true, &Finding::may_be_meant);
  if (meant == findings.end()) return;
  log::warning(fmt::format(
      "{}: batch norm '{}' is in training mode, so it uses each batch's own statistics; if that is "
      "meant, pass --training-ops keep, and if not, export the model with training=False",
      graph.source, meant->name));
}

}  // namespace forge::compiler
