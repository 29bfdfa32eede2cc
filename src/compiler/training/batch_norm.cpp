// In training mode, a batch norm uses each batch's own statistics, and keeps a moving average of
// them that only inference reads.
#include <algorithm>

#include "compiler/training/layers.h"
#include "runtime/params/variable_params.h"

namespace forge::compiler {
namespace {

constexpr std::string_view kWhat = "batch norm's training mode";
// The update takes at most this many steps from the statistic.
constexpr int kMaxUpdateDepth = 6;

// The batch's mean or variance behind a moving average's next value, as the layer itself uses it.
std::optional<ValueId> statistic_behind(const Randomness& random, ValueId id, int depth = 0) {
  const Node* node = random.producer(id);
  if (node == nullptr || depth > kMaxUpdateDepth) return std::nullopt;
  if (node->op == Op::Mean) return id;
  // The third output is the variance with Bessel's correction.
  if (node->op == Op::ChannelMoments) return node->outputs[id == node->outputs[0] ? 0 : 1];
  if (!is_one_of(node->op, {Op::Add, Op::Sub, Op::Mul, Op::Squeeze, Op::Reshape}))
    return std::nullopt;
  for (const ValueId input : node->inputs) {
    if (const auto found = statistic_behind(random, input, depth + 1)) return found;
  }
  return std::nullopt;
}

std::string scope_of(const Node& node) {
  const std::string& name = node.origin.name;
  return name.substr(0, std::min(name.rfind("/moments"), name.rfind('/')));
}

}  // namespace

std::vector<TrainingLayer> find_batch_norms(Graph& graph, const Randomness& random) {
  std::map<int32_t, ValueId> statistics;
  std::set<int32_t> averages;
  for (const Node* node : random.nodes()) {
    if (node->op != Op::AssignVariable) continue;
    const std::optional<ValueId> statistic = statistic_behind(random, node->inputs[0]);
    if (!statistic) continue;
    const int32_t variable = node->params.as<rt::VariableParams>().index;
    statistics[variable] = *statistic;
    averages.insert(variable);
  }
  Graph without_updates = graph;
  averages = drop_unread_state(without_updates, averages);
  const std::vector<int> uses = count_uses(without_updates);

  std::vector<TrainingLayer> layers;
  std::set<const Node*> found;
  for (const int32_t variable : averages) {
    const ValueId statistic = statistics[variable];
    if (uses[statistic] == 0) continue;
    const Node* node = random.producer(statistic);
    found.insert(node);
    layers.push_back({kWhat, scope_of(*node), node});
    const std::optional<Shape> shape = graph[statistic].shape;
    const std::optional<Array> saved = graph[graph.variables[variable]].constant;
    if (saved && shape && shape->count() == saved->count() &&
        saved->dtype() == graph[statistic].dtype) {
      layers.back().bypass[statistic] = graph.add_constant(saved->reshaped(*shape));
    }
  }
  // With no moving average at hand, this may be instance norm, or a network such as pix2pix.
  for (const Node* node : random.nodes()) {
    if (node->op != Op::ChannelMoments || found.contains(node)) continue;
    layers.push_back(
        {.what = kWhat, .name = node->origin.name, .node = node, .may_be_meant = true});
  }
  return layers;
}

}  // namespace forge::compiler
