// Follows the chain of ops after a MatMul or a Conv for as long as the whole can still be written
// as
//
//   activation(clamp(matmul(x, weights * scale) + bias + residual))
//
// with a scale and a bias for each channel. Each link must be the only use of the one before.
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "compiler/analysis/matmul_like.h"
#include "compiler/analysis/trained_weights.h"
#include "compiler/fusion/fuse.h"
#include "runtime/params/elementwise_params.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Arithmetic with a constant that has one value for each channel.
struct ChannelStep {
  Op op;
  ValueId constant;
  bool constant_first;
};

std::optional<rt::Activation> as_activation(const Node& node) {
  using enum rt::ActivationFunction;
  static const std::map<Op, rt::ActivationFunction> functions = {
      {Op::Elu, elu},
      {Op::Gelu, gelu},
      {Op::GeluTanh, gelu_tanh},
      {Op::HardSwish, hard_swish},
      {Op::Mish, mish},
      {Op::Sigmoid, sigmoid},
      {Op::Swish, swish},
      {Op::Tanh, tanh},
  };
  if (node.op == Op::LeakyRelu) return {{leaky_relu, node.params.as<rt::LeakyReluParams>().alpha}};
  const auto found = functions.find(node.op);
  if (found == functions.end()) return std::nullopt;
  return {{found->second, 0}};
}

class Chain {
 public:
  Chain(Rewriter& graph, const Node& head, MatMulLike matmul, bool must_be_exact)
      : graph_(graph),
        head_(head),
        matmul_(std::move(matmul)),
        must_be_exact_(must_be_exact),
        last_(&head) {}

  void extend() {
    while (const Node* next = graph_.sole_consumer(end())) {
      if (!take(*next)) return;
      graph_.claim(*next);
      last_ = next;
    }
  }

  void emit() {
    if (last_ == &head_) return;
    // The residual may be computed after the head, so the whole goes where the last link was.
    GraphBuilder out = graph_.builder_at(*last_, head_);
    std::vector<ValueId> inputs = head_.inputs;
    if (!steps_.empty() || residual_) inputs.push_back(emit_steps(out, inputs[1]));
    if (residual_) inputs.push_back(*residual_);
    const Params params =
        head_.op == Op::MatMul ? with_ending<rt::MatMulParams>() : with_ending<rt::ConvParams>();
    graph_.replace(*last_, {out.emit(head_.op, inputs, params)});
  }

 private:
  ValueId end() const { return last_->outputs[0]; }

  bool take(const Node& node) {
    if (activation_) return false;
    if (may_activate()) activation_ = as_activation(node);
    if (activation_) return true;
    if (node.op == Op::Relu) return narrow(0, kInfinity);
    if (node.op == Op::Relu6) return narrow(0, 6);
    if (node.op == Op::ClipByValue) {
      return node.inputs[0] == end() && narrow(bound(node.inputs[1]), bound(node.inputs[2]));
    }
    if (node.inputs.size() != 2) return false;
    const bool other_first = node.inputs[1] == end();
    const ValueId other = node.inputs[other_first ? 0 : 1];
    if (node.op == Op::Maximum) return narrow(bound(other), kInfinity);
    if (node.op == Op::Minimum) return narrow(-kInfinity, bound(other));
    // A scale rounds each weight, and a bias starts the sum where the graph adds it last.
    if (clamp_.active != 0 || must_be_exact_) return false;
    if (is_per_channel(other)) return take_step({node.op, other, other_first});
    if (node.op != Op::Add || residual_ || !graph_[other].shape ||
        graph_[other].shape != graph_[end()].shape) {
      return false;
    }
    residual_ = without_offset(other);
    return true;
  }

  // A converter may fold a norm's offset into the layers that follow, and leave it to be added on
  // the residual's way alone. The bias can do that.
  ValueId without_offset(ValueId residual) {
    const Node* sum = graph_.producer(residual, Op::Add);
    if (sum == nullptr || graph_.producer(sum->inputs[0], Op::LayerNorm) == nullptr ||
        !is_per_channel(sum->inputs[1]) || graph_[sum->inputs[0]].shape != graph_[residual].shape) {
      return residual;
    }
    steps_.push_back({Op::Add, sum->inputs[1], false});
    return sum->inputs[0];
  }

  bool may_activate() const {
    // An activation's result varies with the processor, so it must not be folded with its matmul.
    if (graph_[head_.inputs[0]].is_fixed()) return false;
    // A small dense model would pay for the code of every activation, and gain nothing.
    constexpr Dim kMinColumns = 64;
    return head_.op != Op::MatMul || matmul_.channels >= kMinColumns;
  }

  bool take_step(const ChannelStep& step) {
    const bool shifts = step.op == Op::Add || (step.op == Op::Sub && !step.constant_first);
    const bool scales = step.op == Op::Mul || (step.op == Op::Sub && step.constant_first) ||
                        (step.op == Op::RealDiv && !step.constant_first);
    if (!shifts && !(scales && can_scale_by(step))) return false;
    steps_.push_back(step);
    return true;
  }

  // Scaling weights that are not constant would cost time in every run.
  bool can_scale_by(const ChannelStep& step) const {
    if (residual_ || !graph_[head_.inputs[1]].is_fixed()) return false;
    const auto has_inverse = [](float divisor) { return std::isnormal(divisor); };
    return step.op != Op::RealDiv || holds_for_weights(graph_[step.constant], has_inverse);
  }

  // An infinite scale would turn a sum of weights with both signs into NaN.
  bool is_per_channel(ValueId id) const {
    const Value& value = graph_[id];
    if (!value.is_fixed() || value.shape->rank > matmul_.min_rank) return false;
    const Dim count = value.shape->count();
    return (count == 1 || (count == matmul_.channels && value.shape->back() == count)) &&
           holds_for_weights(value, [](float element) { return std::isfinite(element); });
  }

  // NaN unless it is one constant for all elements.
  float bound(ValueId id) const {
    const std::optional<Array>& constant = graph_[id].constant;
    const bool usable =
        constant && constant->count() == 1 && constant->shape().rank <= matmul_.min_rank;
    return usable ? constant->elements<float>()[0] : std::numeric_limits<float>::quiet_NaN();
  }

  bool narrow(float low, float high) {
    if (!(low <= high)) return false;
    clamp_ = {1, std::clamp(clamp_.low, low, high), std::clamp(clamp_.high, low, high)};
    return true;
  }

  // Scales the weights, and gives the bias.
  ValueId emit_steps(GraphBuilder& out, ValueId& weights) const {
    const auto filled = [&](float value) { return out.filled({matmul_.channels}, value); };
    ValueId bias = filled(0);
    std::optional<ValueId> scale;
    for (const ChannelStep& step : steps_) {
      const ValueId vector = out.reshape(step.constant, {-1});
      const bool negates = step.op == Op::Sub && step.constant_first;
      bias = negates ? out.emit(Op::Sub, {vector, bias}) : out.emit(step.op, {bias, vector});
      if (negates) {
        scale = out.emit(Op::Neg, {scale ? *scale : filled(1)});
      } else if (step.op == Op::Mul || step.op == Op::RealDiv) {
        scale = out.emit(step.op, {scale ? *scale : filled(1), vector});
      }
    }
    if (scale) weights = out.emit(Op::Mul, {weights, out.reshape(*scale, matmul_.channel_shape)});
    return bias;
  }

  template <typename Struct>
  Params with_ending() const {
    auto params = head_.params.as<Struct>();
    params.clamp = clamp_;
    params.activation = activation_.value_or(rt::Activation{});
    return params;
  }

  Rewriter& graph_;
  const Node& head_;
  MatMulLike matmul_;
  bool must_be_exact_;
  const Node* last_;
  std::vector<ChannelStep> steps_;
  std::optional<ValueId> residual_;
  std::optional<rt::Activation> activation_;
  rt::Clamp clamp_{0, -kInfinity, kInfinity};
};

}  // namespace

void fuse_epilogue(Rewriter& graph, const Node& node) {
  std::optional<MatMulLike> matmul = as_matmul_like(graph.graph(), node);
  if (!matmul || node.inputs.size() != matmul->operands) return;
  const bool must_be_exact =
      graph[node.outputs[0]].shows_rounding && !has_trained_weights(graph.graph(), node, *matmul);
  Chain chain(graph, node, std::move(*matmul), must_be_exact);
  chain.extend();
  chain.emit();
}

}  // namespace forge::compiler
