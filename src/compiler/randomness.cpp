#include "compiler/randomness.h"

#include <algorithm>
#include <cmath>

namespace forge::compiler {
namespace {

using Kind = Distribution::Kind;

bool is_one_of(const Node& node, std::initializer_list<std::string_view> ops) {
  return std::ranges::count(ops, node.op) > 0;
}

Distribution of_constant(const Array& array) {
  const size_t size = rt::element_size(array.dtype());
  if (array.count() == 0 || size == 0 || array.dtype() == DType::c64) return {};
  const std::string_view bytes = array.bytes();
  const bool repeats = bytes.substr(size) == bytes.substr(0, bytes.size() - size);
  return repeats ? Distribution{Kind::scalar, array.number(0), array.number(0)} : Distribution{};
}

Distribution coin(Distribution source, double a, double b, double p) {
  source.kind = Kind::coin;
  source.a = a;
  source.b = b;
  source.p = p;
  return source;
}

// x * scale + shift
Distribution affine(Distribution x, double scale, double shift) {
  x.a = x.a * scale + shift;
  x.b = x.b * scale + (x.kind == Kind::normal ? 0 : shift);
  return x;
}

}  // namespace

bool is_sampler(const Node& node) {
  return is_one_of(node, {"RandomUniform", "RandomIntegers", "RandomBits", "RandomNormal",
                          "TruncatedNormal", "Multinomial", "RandomShuffle"});
}

bool applies_weights(const Node& node) {
  return is_one_of(node, {"Conv", "ConvTranspose", "MatMul", "Einsum", "QuantizedConv", "BlockLstm",
                          "CudnnRnn"});
}

bool reads_only_shape(const Node& node) {
  return is_one_of(node, {"Shape", "Size", "Rank", "ZerosLike"});
}

Randomness::Randomness(const Graph& graph)
    : graph_(graph),
      distributions_(graph.values.size()),
      producers_(graph.values.size()),
      users_(graph.values.size()) {
  for (ValueId id = 0; id < graph.values.size(); ++id) {
    if (graph[id].constant) distributions_[id] = of_constant(*graph[id].constant);
  }
  walk(graph.main, {});
}

const Node* Randomness::producer(ValueId id, std::string_view op) const {
  return producers_[id] != nullptr && producers_[id]->op == op ? producers_[id] : nullptr;
}

void Randomness::walk(const Block& block, const std::vector<ValueId>& selectors) {
  for (const ValueId param : block.params) distributions_[param] = {Kind::data};
  for (const Node& node : block.nodes) {
    for (const Block& inner : node.blocks) {
      std::vector<ValueId> around = selectors;
      if (node.op == "Case") around.push_back(node.inputs[0]);
      walk(inner, around);
    }
    nodes_.push_back(&node);
    selectors_[&node] = selectors;
    for (const ValueId input : node.inputs) users_[input].push_back(&node);
    const Distribution result = of_result(node);
    for (const ValueId output : node.outputs) {
      producers_[output] = &node;
      distributions_[output] = result;
    }
  }
}

Distribution Randomness::of_result(const Node& node) const {
  if (node.op == "ZerosLike") return {Kind::scalar};
  if (reads_only_shape(node)) return {};
  if (node.op == "RandomSeed") return {Kind::state};
  if (node.op == "ReadVariable") {
    return is_float(node.type) ? Distribution{Kind::data}
                               : Distribution{.kind = Kind::state, .seed = &node};
  }
  if (node.refusal || node.op == "While" || applies_weights(node)) {
    return {.kind = Kind::data, .follows_weights = !node.refusal};
  }
  if (is_sampler(node)) return of_draw(node);
  if (const auto result = of_unary(node)) return *result;
  if (const auto result = of_binary(node)) return *result;
  if (node.op.starts_with("Select")) {
    const Distribution& condition = distributions_[node.inputs[0]];
    const Distribution& yes = distributions_[node.inputs[1]];
    const Distribution& no = distributions_[node.inputs[2]];
    if (condition.kind == Kind::coin && yes.kind == Kind::scalar && no.kind == Kind::scalar) {
      return coin(condition, no.a, yes.a, 1 - condition.chance_of_zero());
    }
  }
  std::vector<ValueId> sources = node.inputs;
  for (const Block& branch : node.blocks) {
    sources.insert(sources.end(), branch.results.begin(), branch.results.end());
  }
  return of_mixture(sources);
}

// Only a generator with state gives other numbers at each run. A seed that is an input does not.
Distribution Randomness::of_draw(const Node& node) const {
  const bool takes_tensor = is_one_of(node, {"Multinomial", "RandomShuffle"});
  Distribution result = of_mixture(std::span(node.inputs).subspan(takes_tensor ? 0 : 1));
  if (result.kind == Kind::fixed || result.kind == Kind::data) return result;
  result.draw = &node;
  result.kind = node.op == "RandomUniform"  ? Kind::uniform
                : node.op == "RandomNormal" ? Kind::normal
                                            : Kind::noise;
  result.b = 1;
  return result;
}

std::optional<Distribution> Randomness::of_unary(const Node& node) const {
  if (node.inputs.empty() || node.outputs.empty()) return std::nullopt;
  const Distribution& x = distributions_[node.inputs[node.op == "Fill" ? 1 : 0]];
  if (is_one_of(node, {"Fill", "Reshape", "ExpandDims", "Squeeze", "EnsureShape", "BroadcastTo",
                       "Tile", "Transpose", "Truth"})) {
    return x;
  }
  if (node.op.starts_with("CastTo_")) {
    const bool is_flag = x.kind == Kind::coin && x.a + x.b == 1 && x.a * x.b == 0;
    if (is_flag || is_float(graph_[node.outputs[0]].dtype)) return x;
  }
  if (x.kind == Kind::coin && node.op == "LogicalNot") return affine(x, -1, 1);
  if (x.kind == Kind::uniform && is_one_of(node, {"Floor", "Rint"})) {
    if (std::isnan(x.a)) return coin(x, 0, 1, NAN);
    const double low = x.a + (node.op == "Rint" ? 0.5 : 0);
    const double whole = std::floor(low);
    if (std::abs(x.b - x.a - 1) < 1e-6) return coin(x, whole, whole + 1, low - whole);
  }
  return std::nullopt;
}

// Of a known distribution and one number.
std::optional<Distribution> Randomness::of_binary(const Node& node) const {
  if (!is_one_of(node, {"Add", "Sub", "Mul", "RealDiv", "Less", "LessEqual"})) return std::nullopt;
  const bool is_swapped =
      distributions_[node.inputs[1]].is_random() && !distributions_[node.inputs[0]].is_random();
  Distribution x = distributions_[node.inputs[is_swapped ? 1 : 0]];
  const ValueId other = node.inputs[is_swapped ? 0 : 1];
  if (x.kind != Kind::scalar && (!x.is_random() || x.kind == Kind::noise)) return std::nullopt;

  double number = distributions_[other].a;
  if (distributions_[other].kind != Kind::scalar) {
    const std::optional<Shape>& shape = graph_[other].shape;
    const bool may_be_rate = !distributions_[other].is_random() && (!shape || shape->count() == 1);
    const bool takes_rate = x.kind == Kind::uniform
                                ? node.op == "Add" || node.op.starts_with("Less")
                                : x.kind == Kind::coin && node.op == "RealDiv" && !is_swapped;
    if (!may_be_rate || !takes_rate) return std::nullopt;
    number = NAN;
    x.rate = other;
  }

  if (node.op == "Add") return affine(x, 1, number);
  if (node.op == "Sub") return is_swapped ? affine(x, -1, number) : affine(x, 1, -number);
  if (node.op == "Mul") return affine(x, number, 0);
  if (node.op == "RealDiv") {
    if (is_swapped) return std::nullopt;
    Distribution result = affine(x, 1 / number, 0);
    if (x.kind == Kind::coin && x.a == 0) result.a = 0;
    return result;
  }
  if (x.kind != Kind::uniform) return std::nullopt;
  const double below = std::clamp((number - std::min(x.a, x.b)) / std::abs(x.b - x.a), 0.0, 1.0);
  return coin(x, 0, 1, is_swapped ? 1 - below : below);
}

Distribution Randomness::of_mixture(std::span<const ValueId> values) const {
  Distribution result;
  for (const ValueId id : values) {
    const Distribution& part = distributions_[id];
    result.kind = std::max(result.kind, part.is_random() ? Kind::noise : part.kind);
    result.follows_weights = result.follows_weights || part.follows_weights;
    if (result.draw == nullptr) result.draw = part.draw;
    if (result.seed == nullptr) result.seed = part.seed;
  }
  if (result.kind == Kind::data) result.draw = result.seed = nullptr;
  return result;
}

}  // namespace forge::compiler
