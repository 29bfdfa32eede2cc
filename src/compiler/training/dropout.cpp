// Dropout and noise. Each leaves its input's expected value as it is, so inference passes that on.
#include <algorithm>
#include <cmath>

#include "compiler/training/layers.h"

namespace forge::compiler {
namespace {

using Kind = Distribution::Kind;

// Wide enough for a rate and a scale that were each rounded to bfloat16.
bool is_near(double value, double wanted) {
  return std::abs(value - wanted) <= 0.01 * std::abs(wanted);
}

// One operand of a node, and the other, which is of a wanted kind.
struct Operands {
  ValueId signal;
  ValueId other;
};

std::optional<Operands> split(const Randomness& random, const Node& node, Kind kind) {
  for (const int i : {1, 0}) {
    if (random[node.inputs[i]].kind == kind) return Operands{node.inputs[1 - i], node.inputs[i]};
  }
  return std::nullopt;
}

struct Scaling {
  ValueId input;
  double factor;
};

std::optional<Scaling> as_scaling(const Randomness& random, const Node* node) {
  if (node == nullptr || (node->op != Op::Mul && node->op != Op::RealDiv)) return std::nullopt;
  const auto operands = split(random, *node, Kind::scalar);
  if (!operands) return std::nullopt;
  const double number = random[operands->other].a;
  if (node->op == Op::Mul) return Scaling{operands->signal, number};
  if (operands->other != node->inputs[1]) return std::nullopt;
  return Scaling{operands->signal, 1 / number};
}

const Node* sole_user(const Randomness& random, const Node& node) {
  std::vector<const Node*> users = random.users(node.outputs[0]);
  std::erase_if(users, [](const Node* user) { return has_trait(user->op, rt::kShapeOnly); });
  return users.size() == 1 ? users[0] : nullptr;
}

// A node that sets a random share of its input to zero.
struct Masking {
  ValueId input;
  Distribution mask;  // as the factor that each element gets
};

std::optional<Masking> as_masking(const Randomness& random, const Node& node) {
  if (node.op == Op::Mul) {
    const auto operands = split(random, node, Kind::coin);
    if (operands) return Masking{operands->signal, random[operands->other]};
  }
  if (!is_one_of(node.op, {Op::Select, Op::SelectV2}) || random[node.inputs[0]].kind != Kind::coin)
    return {};
  for (const int dropped : {2, 1}) {
    const Distribution& fill = random[node.inputs[dropped]];
    if (fill.kind != Kind::scalar || fill.a != 0) continue;
    Distribution mask = random[node.inputs[0]];
    if (dropped == 1) std::swap(mask.a, mask.b);
    return Masking{node.inputs[3 - dropped], mask};
  }
  return std::nullopt;
}

// (x * mask + saturation * (1 - mask)) * a + b, where a and b restore SELU's mean and variance.
std::optional<ValueId> end_of_alpha_dropout(const Randomness& random, const Node& masked,
                                            const Distribution& mask) {
  const Node* filled = sole_user(random, masked);
  if (filled == nullptr || filled->op != Op::Add) return std::nullopt;
  const auto fill = split(random, *filled, Kind::coin);
  const Node* scaled = sole_user(random, *filled);
  const auto scaling = as_scaling(random, scaled);
  if (!fill || random[fill->other].draw != mask.draw || !scaling) return std::nullopt;
  const Node* shifted = sole_user(random, *scaled);
  if (shifted == nullptr || shifted->op != Op::Add) return std::nullopt;
  const auto shift = split(random, *shifted, Kind::scalar);

  const double rate = mask.chance_of_zero();
  const double saturation = random[fill->other].mean() / rate;
  const double a = 1 / std::sqrt((1 - rate) * (1 + rate * saturation * saturation));
  const bool fits = shift && is_near(scaling->factor, a) &&
                    is_near(random[shift->other].a, -a * saturation * rate);
  return fits ? std::optional(shifted->outputs[0]) : std::nullopt;
}

// The scale that makes up for the zeros may be in the mask, before it or after it.
std::map<ValueId, ValueId> bypass_of(Graph& graph, const Randomness& random, const Node& node,
                                     const Masking& masking) {
  const double gain = masking.mask.mean();
  const ValueId output = node.outputs[0];
  if (const auto end = end_of_alpha_dropout(random, node, masking.mask)) {
    return {{*end, masking.input}};
  }
  const auto before = as_scaling(random, random.producer(masking.input));
  if (before && std::abs(gain * before->factor - 1) < std::abs(gain - 1) &&
      is_near(gain * before->factor, 1)) {
    return {{output, before->input}};
  }
  const Node* user = sole_user(random, node);
  const auto after = as_scaling(random, user);
  if (after && std::abs(gain * after->factor - 1) < std::abs(gain - 1) &&
      is_near(gain * after->factor, 1)) {
    return {{user->outputs[0], masking.input}};
  }
  if (is_near(gain, 1)) return {{output, masking.input}};
  // On weights, into which the scale has been folded.
  const Value& input = graph[masking.input];
  if (!input.constant || input.dtype != DType::f32 || input.shape != graph[output].shape) return {};
  const std::span<const float> scaled = input.constant->elements<float>();
  std::vector<float> weights(scaled.begin(), scaled.end());
  for (float& weight : weights) weight = static_cast<float>(weight * gain);
  return {{output, graph.add_constant(Array::of(DType::f32, *input.shape, weights))}};
}

// Whether noise of that shape has a number of its own for each element of the signal.
bool covers(const std::optional<Shape>& noise, const std::optional<Shape>& signal) {
  if (!noise || !signal) return true;
  if (noise->rank != signal->rank) return false;
  for (int axis = 0; axis < noise->rank; ++axis) {
    if (((*noise)[axis] == 1) != ((*signal)[axis] == 1)) return false;
  }
  return true;
}

bool reaches_weights(const Randomness& random, const Node& start) {
  std::set<const Node*> seen;
  for (std::vector<const Node*> pending = {&start}; !pending.empty();) {
    const Node* node = pending.back();
    pending.pop_back();
    if (applies_weights(*node) || node->op == Op::While) return true;
    if (has_trait(node->op, rt::kShapeOnly) || !seen.insert(node).second) continue;
    for (const ValueId output : node->outputs) {
      pending.insert(pending.end(), random.users(output).begin(), random.users(output).end());
    }
  }
  return false;
}

}  // namespace

std::optional<TrainingLayer> as_dropout(Graph& graph, const Randomness& random, const Node& node) {
  if (node.op == Op::Mul) {
    const auto operands = split(random, node, Kind::normal);
    if (operands && random[operands->other].a == 1 && random[operands->signal].kind == Kind::data) {
      return TrainingLayer{"Gaussian dropout",
                           layer_name(node, random[operands->other]),
                           &node,
                           {{node.outputs[0], operands->signal}}};
    }
  }
  const std::optional<Masking> masking = as_masking(random, node);
  if (!masking || masking->mask.chance_of_zero() == 0) return std::nullopt;
  // The first is still a mask, and the second a mixture of distributions.
  const Distribution& input = random[masking->input];
  if (input.kind == Kind::scalar || input.is_random()) return std::nullopt;
  TrainingLayer layer = {.what = "dropout",
                         .name = layer_name(node, masking->mask),
                         .node = &node,
                         .rate = masking->mask.rate};
  if (!layer.rate) layer.bypass = bypass_of(graph, random, node, *masking);
  return layer;
}

std::optional<TrainingLayer> as_gaussian_noise(const Graph& graph, const Randomness& random,
                                               const Node& node) {
  const auto operands = node.op == Op::Add ? split(random, node, Kind::normal) : std::nullopt;
  if (!operands || random[operands->signal].kind != Kind::data) return std::nullopt;
  const Distribution& noise = random[operands->other];
  // The layer gives the sampler its deviation. A model that scales the noise afterwards, or shares
  // it among channels, has learnt to use it.
  const bool is_as_drawn = random.producer(operands->other, Op::Add) != nullptr;
  if (!is_as_drawn || noise.a != 0 || noise.b == 0 ||
      !covers(graph[operands->other].shape, graph[operands->signal].shape)) {
    return std::nullopt;
  }
  // A sampler adds noise in the same way, so one sign is not enough.
  const bool signs[] = {reaches_weights(random, node), has_keras_seed(graph, noise), noise.b != 1};
  if (std::ranges::count(signs, true) < 2) return std::nullopt;
  return TrainingLayer{
      "Gaussian noise", layer_name(node, noise), &node, {{node.outputs[0], operands->signal}}};
}

}  // namespace forge::compiler
