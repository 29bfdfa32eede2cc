#include "compiler/training/randomness.h"

#include <algorithm>
#include <cmath>

namespace forge::compiler {
namespace {

using Kind = Distribution::Kind;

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

bool applies_weights(const Node& node) {
  return is_one_of(node.op, {Op::Conv, Op::ConvTranspose, Op::MatMul, Op::Einsum, Op::QuantizedConv,
                             Op::BlockLstm, Op::CudnnRnn});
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

const Node* Randomness::producer(ValueId id, Op op) const {
  return producers_[id] != nullptr && producers_[id]->op == op ? producers_[id] : nullptr;
}

void Randomness::walk(const Block& block, const std::vector<ValueId>& selectors) {
  for (const ValueId param : block.params) distributions_[param] = {Kind::data};
  for (const Node& node : block.nodes) {
    for (const Block& inner : node.blocks) {
      std::vector<ValueId> around = selectors;
      if (node.op == Op::Case) around.push_back(node.inputs[0]);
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
  if (node.op == Op::ZerosLike) return {Kind::scalar};
  if (has_trait(node.op, rt::kShapeOnly)) return {};
  if (node.op == Op::RandomSeed) return {Kind::state};
  if (node.op == Op::ReadVariable) {
    return is_float(node.type) ? Distribution{Kind::data}
                               : Distribution{.kind = Kind::state, .seed = &node};
  }
  if (node.refusal || node.op == Op::While || applies_weights(node)) {
    return {.kind = Kind::data, .follows_weights = !node.refusal};
  }
  if (has_trait(node.op, rt::kSampler)) return of_draw(node);
  if (const auto result = of_unary(node)) return *result;
  if (const auto result = of_binary(node)) return *result;
  if (is_one_of(node.op, {Op::Select, Op::SelectV2})) {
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
  const bool takes_tensor = is_one_of(node.op, {Op::Multinomial, Op::RandomShuffle});
  Distribution result = of_mixture(std::span(node.inputs).subspan(takes_tensor ? 0 : 1));
  if (result.kind == Kind::fixed || result.kind == Kind::data) return result;
  result.draw = &node;
  result.kind = node.op == Op::RandomUniform  ? Kind::uniform
                : node.op == Op::RandomNormal ? Kind::normal
                                              : Kind::noise;
  result.b = 1;
  return result;
}

std::optional<Distribution> Randomness::of_unary(const Node& node) const {
  if (node.inputs.empty() || node.outputs.empty()) return std::nullopt;
  const Distribution& x = distributions_[node.inputs[node.op == Op::Fill ? 1 : 0]];
  if (is_one_of(node.op, {Op::Fill, Op::Reshape, Op::ExpandDims, Op::Squeeze, Op::EnsureShape,
                          Op::BroadcastTo, Op::Tile, Op::Transpose, Op::Truth})) {
    return x;
  }
  if (has_trait(node.op, rt::kCast)) {
    const bool is_flag = x.kind == Kind::coin && x.a + x.b == 1 && x.a * x.b == 0;
    if (is_flag || is_float(graph_[node.outputs[0]].dtype)) return x;
  }
  if (x.kind == Kind::coin && node.op == Op::LogicalNot) return affine(x, -1, 1);
  if (x.kind == Kind::uniform && is_one_of(node.op, {Op::Floor, Op::Rint})) {
    if (std::isnan(x.a)) return coin(x, 0, 1, NAN);
    const double low = x.a + (node.op == Op::Rint ? 0.5 : 0);
    const double whole = std::floor(low);
    if (std::abs(x.b - x.a - 1) < 1e-6) return coin(x, whole, whole + 1, low - whole);
  }
  return std::nullopt;
}

// Of a known distribution and one number.
std::optional<Distribution> Randomness::of_binary(const Node& node) const {
  if (!is_one_of(node.op, {Op::Add, Op::Sub, Op::Mul, Op::RealDiv, Op::Less, Op::LessEqual}))
    return std::nullopt;
  const bool is_swapped =
      distributions_[node.inputs[1]].is_random() && !distributions_[node.inputs[0]].is_random();
  Distribution x = distributions_[node.inputs[is_swapped ? 1 : 0]];
  const ValueId other = node.inputs[is_swapped ? 0 : 1];
  if (x.kind != Kind::scalar && (!x.is_random() || x.kind == Kind::noise)) return std::nullopt;

  double number = distributions_[other].a;
  if (distributions_[other].kind != Kind::scalar) {
    const std::optional<Shape>& shape = graph_[other].shape;
    const bool may_be_rate = !distributions_[other].is_random() && (!shape || shape->count() == 1);
    const bool takes_rate =
        x.kind == Kind::uniform
            ? node.op == Op::Add || is_one_of(node.op, {Op::Less, Op::LessEqual})
            : x.kind == Kind::coin && node.op == Op::RealDiv && !is_swapped;
    if (!may_be_rate || !takes_rate) return std::nullopt;
    number = NAN;
    x.rate = other;
  }

  if (node.op == Op::Add) return affine(x, 1, number);
  if (node.op == Op::Sub) return is_swapped ? affine(x, -1, number) : affine(x, 1, -number);
  if (node.op == Op::Mul) return affine(x, number, 0);
  if (node.op == Op::RealDiv) {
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
