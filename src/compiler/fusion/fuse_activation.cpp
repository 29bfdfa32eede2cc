// The activations that models spell out all have the form x * p(core(q(x))), for polynomials p and
// q and one of a few cores.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "compiler/fusion/algebra.h"
#include "compiler/fusion/fuse.h"

namespace forge::compiler {
namespace {

// Stops at values with a second use, as x has. A step that something else needs is not fused.
template <typename NodeOrValue>
Polynomial expand_private(const Rewriter& graph, const NodeOrValue& start) {
  return expand(graph, start, [&](ValueId value) { return !graph.has_one_use(value); });
}

struct Clamped {
  ValueId value;
  double low;
  double high;
};

// A bound from one side.
std::optional<Clamped> half_clamp(const Rewriter& graph, const Node& node) {
  if (node.op == Op::Relu) return Clamped{node.inputs[0], 0, INFINITY};
  if (node.op != Op::Maximum && node.op != Op::Minimum) return std::nullopt;
  for (int i = 0; i < 2; ++i) {
    const std::optional<double> bound = number_at(graph, node, i, 1 - i);
    if (!bound) continue;
    if (node.op == Op::Maximum) return Clamped{node.inputs[1 - i], *bound, INFINITY};
    return Clamped{node.inputs[1 - i], -INFINITY, *bound};
  }
  return std::nullopt;
}

std::optional<Clamped> as_clamp(const Rewriter& graph, const Node& node) {
  if (node.op == Op::Relu6) return Clamped{node.inputs[0], 0, 6};
  if (node.op == Op::ClipByValue) {
    const std::optional<double> low = number_at(graph, node, 1, 0);
    const std::optional<double> high = number_at(graph, node, 2, 0);
    return low && high ? std::optional(Clamped{node.inputs[0], *low, *high}) : std::nullopt;
  }
  const std::optional<Clamped> outer = half_clamp(graph, node);
  const Node* before = outer ? graph.producer(outer->value) : nullptr;
  const std::optional<Clamped> inner = before ? half_clamp(graph, *before) : std::nullopt;
  if (!inner) return std::nullopt;
  return Clamped{inner->value, std::max(inner->low, outer->low),
                 std::min(inner->high, outer->high)};
}

// A clamp from 0 that the coefficient scales to end at 1.
std::optional<Clamped> as_unit_clamp(const Rewriter& graph, const Node& node, double coefficient) {
  const std::optional<Clamped> clamp = as_clamp(graph, node);
  const bool fits =
      clamp && clamp->low == 0 && coefficient > 0 && is_close(clamp->high * coefficient, 1);
  return fits ? clamp : std::nullopt;
}

// The op that computes `whole` from x.
std::optional<Op> activation_of(const Rewriter& graph, const Polynomial& whole, ValueId x,
                                const Node& core) {
  const ValueId y = core.outputs[0];
  const auto& [factors, coefficient] = *whole.begin();
  if (const auto clamp = as_unit_clamp(graph, core, coefficient)) {
    const bool fits = matches(whole, {{{x, y}, coefficient}}) &&
                      matches(expand_private(graph, clamp->value),
                              {{{x}, clamp->high / 6}, {{}, clamp->high / 2}});
    return fits ? std::optional(Op::HardSwish) : std::nullopt;
  }
  if (core.inputs.size() != 1) return std::nullopt;

  const Polynomial argument = expand_private(graph, core.inputs[0]);
  const auto is = [&](Op op, const Polynomial& outside, const Polynomial& inside) {
    return core.op == op && matches(whole, outside) && matches(argument, inside);
  };
  const double root_of_half = 1 / std::numbers::sqrt2;
  const double slope = std::sqrt(2 / std::numbers::pi);
  const Polynomial gated = {{{x, y}, 1}};
  const Polynomial averaged = {{{x}, 0.5}, {{x, y}, 0.5}};
  if (is(Op::Sigmoid, gated, {{{x}, 1}})) return Op::Swish;
  if (is(Op::Erf, averaged, {{{x}, root_of_half}})) return Op::Gelu;
  if (is(Op::Erfc, {{{x, y}, 0.5}}, {{{x}, -root_of_half}})) return Op::Gelu;
  if (is(Op::Tanh, averaged, {{{x}, slope}, {{x, x, x}, slope * 0.044715}})) return Op::GeluTanh;
  const Node* softplus = graph.producer(core.inputs[0], Op::Softplus);
  const bool mish = core.op == Op::Tanh && softplus != nullptr && softplus->inputs[0] == x;
  return mish && matches(whole, gated) ? std::optional(Op::Mish) : std::nullopt;
}

// With its scale inside the clamp, the whole of a hard sigmoid can fold into a MatMul before it.
void rewrite_hard_sigmoid(Rewriter& graph, const Node& node, ValueId clamped, double scale) {
  const Node* core = graph.producer(clamped);
  const auto clamp = core != nullptr ? as_unit_clamp(graph, *core, scale) : std::nullopt;
  if (!clamp || !graph.has_one_use(clamped)) return;
  GraphBuilder out = graph.builder_at(node, node);
  const ValueId scaled = out.emit(Op::Mul, {clamp->value, out.scalar(DType::f32, scale)});
  graph.replace(node, {out.emit(Op::ClipByValue,
                                {scaled, out.scalar(DType::f32, 0), out.scalar(DType::f32, 1)})});
}

}  // namespace

void fuse_activation(Rewriter& graph, const Node& node) {
  if (!is_arithmetic(node) || graph[node.outputs[0]].shows_rounding) return;
  const Polynomial whole = expand_private(graph, node);
  if (whole.size() > 2) return;
  for (const auto& [factors, coefficient] : whole) {
    if (whole.size() == 1 && factors.size() == 1) {
      return rewrite_hard_sigmoid(graph, node, factors[0], coefficient);
    }
    if (factors.size() != 2 || factors[1] >= kInverse) continue;
    for (int i = 0; i < 2; ++i) {
      const Node* core = graph.producer(factors[1 - i]);
      if (core == nullptr || !graph.has_one_use(factors[1 - i])) continue;
      if (const std::optional<Op> op = activation_of(graph, whole, factors[i], *core)) {
        return graph.replace(node, {graph.builder_at(node, node).emit(*op, {factors[i]})});
      }
    }
  }
}

}  // namespace forge::compiler
