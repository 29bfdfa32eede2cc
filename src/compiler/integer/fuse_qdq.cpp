// Quantizing keeps the order of numbers and works on each alone. So it can be moved back through
// clamps and ops that move elements, until it meets an op that has an integer form.
#include <algorithm>
#include <cmath>

#include "compiler/analysis/elementwise.h"
#include "compiler/integer/integer_rules.h"
#include "compiler/integer/qdq_operands.h"
#include "compiler/integer/qdq_rules.h"
#include "compiler/integer/tabulate.h"
#include "runtime/kernels/integer/affine.h"
#include "runtime/params/matmul_conv_params.h"
#include "runtime/params/reduction_params.h"

namespace forge::compiler {
namespace {

constexpr int kMaxGroupDepth = 16;
// A bias is rounded to the sums' unit. That may move the output by this share of a step.
constexpr double kMaxBiasError = 1.0 / 16;
constexpr double kMaxIntegerBias = 1 << 30;
constexpr Dim kMaxBiasChannels = 1 << 24;

// What is to be done to a value to give the group's result.
struct QuantizeRequest {
  struct Bias {
    Array reals;
    int axis;  // along which they vary, if there are several
  };

  rt::AffineOutput output;
  std::optional<Bias> bias = {};  // it is added first
  int32_t early_zero_point = 0;   // see rt::QLinearPoolParams
  int depth = 0;
};

// Each function gives the quantized value. If there is none, it has emitted nothing.
class QdqFuser {
 public:
  QdqFuser(Rewriter& graph, const Node& quantize) : graph_(graph), place_(quantize) {}

  std::optional<ValueId> fuse(ValueId value, QuantizeRequest request) {
    const Node* node = graph_.producer(value);
    if (node == nullptr || node->outputs.size() != 1 || node->type != DType::f32 ||
        !graph_.has_one_use(value) || ++request.depth > kMaxGroupDepth) {
      return std::nullopt;
    }
    if (only_moves_elements(*node) || suits_qmax_pool(*node)) return fuse_move(*node, request);
    if (request.early_zero_point != 0 && node->op != Op::AvgPool) return std::nullopt;
    if (const auto product = DequantizedProduct::match(graph_, *node)) {
      return fuse_product(*node, *product, request);
    }
    if (request.bias) return std::nullopt;
    if (const auto pooled = fuse_early_zero_point(*node, request)) return pooled;
    if (const auto clamped = fuse_clamp(*node, request)) return clamped;
    if (const auto biased = fuse_bias(*node, request)) return biased;
    if (is_one_of(node->op, {Op::Add, Op::Sub, Op::Mul})) return fuse_pair(*node, request.output);
    if (is_one_of(node->op, {Op::AvgPool, Op::Mean})) return fuse_average(*node, request);
    if (node->op == Op::Concat) return fuse_parts(*node, 0, node->inputs.size() - 1, request);
    if (node->op == Op::SelectV2) return fuse_parts(*node, 1, 3, request);
    return std::nullopt;
  }

 private:
  struct PlainOperand {
    ValueId bytes;
    rt::AffineInput type;
  };

  GraphBuilder builder_for(const Node& node) { return graph_.builder_at(place_, node); }

  std::optional<PlainOperand> plain_operand(ValueId value) const {
    const std::optional<AffineTensor> x = dequantized_bytes(graph_, value);
    const auto type = x ? plain_type(graph_, x->scales, x->zero_points) : std::nullopt;
    return type ? std::optional(PlainOperand{x->integers, *type}) : std::nullopt;
  }

  std::optional<ValueId> fuse_move(const Node& node, QuantizeRequest request) {
    if (request.bias && request.bias->reals.count() > 1) {
      const std::optional<int> axis = axis_before(node, request.bias->axis);
      if (!axis) return std::nullopt;
      request.bias->axis = *axis;
    }
    const std::optional<ValueId> bytes = fuse(node.inputs[0], request);
    if (!bytes) return std::nullopt;
    GraphBuilder out = builder_for(node);
    return emit_moved(out, node, *bytes)[0];
  }

  std::optional<int> axis_before(const Node& node, int axis) const {
    const std::optional<Shape>& from = graph_[node.inputs[0]].shape;
    const std::optional<Shape>& to = graph_[node.outputs[0]].shape;
    if (!from || !to) return std::nullopt;
    if (is_one_of(node.op, {Op::Reshape, Op::ExpandDims, Op::Squeeze})) {
      const std::optional<AxisRun> same = axes_after_reshape(*to, *from, axis);
      return same && same->first == same->last ? std::optional(same->first) : std::nullopt;
    }
    if (node.op != Op::Transpose || !graph_[node.inputs[1]].constant) return std::nullopt;
    const int64_t source = graph_[node.inputs[1]].constant->integers()[axis];
    return static_cast<int>(source < 0 ? source + from->rank : source);
  }

  std::optional<ValueId> fuse_clamp(const Node& node, QuantizeRequest request) {
    std::optional<Call> call = as_call(graph_.graph(), node);
    if (is_one_of(node.op, {Op::Maximum, Op::Minimum}) && graph_.rank(node.inputs[1]) == 0) {
      const float bound = single_float(graph_[node.inputs[1]]).value_or(NAN);
      call = {{rt::Operation::clamp, -INFINITY, INFINITY}, {node.inputs[0]}};
      (node.op == Op::Maximum ? call->function.low : call->function.high) = bound;
    }
    if (!call || call->function.operation != rt::Operation::clamp ||
        !(call->function.low <= call->function.high)) {
      return std::nullopt;
    }
    const rt::AffineOutput wide = request.output;
    request.output.low = rt::affine_quantize(call->function.low, wide);
    request.output.high = rt::affine_quantize(call->function.high, wide);
    return fuse(call->operands[0], request);
  }

  // For x / scale + zero point, which is then rounded by a scale of 1.
  std::optional<ValueId> fuse_early_zero_point(const Node& sum, QuantizeRequest request) {
    const Node* steps = sum.op == Op::Add ? graph_.producer(sum.inputs[0], Op::RealDiv) : nullptr;
    if (steps == nullptr || !graph_.has_one_use(sum.inputs[0]) || request.output.scale != 1 ||
        graph_.rank(sum.inputs[1]) != 0 || graph_.rank(steps->inputs[1]) != 0) {
      return std::nullopt;
    }
    const float early = single_float(graph_[sum.inputs[1]]).value_or(0);
    if (early == 0 || early != std::trunc(early) || early < INT8_MIN || early > UINT8_MAX) {
      return std::nullopt;
    }
    request.early_zero_point = static_cast<int32_t>(early);
    request.output.zero_point += request.early_zero_point;
    request.output.scale = single_float(graph_[steps->inputs[1]]).value_or(0);
    if (!(request.output.scale > 0) || !rt::is_int8_output(request.output)) return std::nullopt;
    return fuse(steps->inputs[0], request);
  }

  std::optional<Array> real_constant(ValueId value) const {
    const Node* node = graph_.producer(value, Op::AffineDequantize);
    return node != nullptr ? evaluate_constants(graph_.graph(), *node) : graph_[value].constant;
  }

  std::optional<ValueId> fuse_bias(const Node& node, QuantizeRequest request) {
    if (!is_one_of(node.op, {Op::Add, Op::BiasAddChannelsFirst})) return std::nullopt;
    const size_t at = real_constant(node.inputs[1]) ? 1 : 0;
    const std::optional<Array> reals = real_constant(node.inputs[at]);
    const ValueId sums = node.inputs[1 - at];
    const int rank = graph_.rank(sums);
    if (!reals || rank < 2 || reals->shape().rank > rank) return std::nullopt;
    std::optional<int> axis = node.op == Op::Add ? varying_axis(reals->shape(), rank) : 1;
    if (reals->count() == 1) {
      axis = 0;
    } else if (!axis || (*graph_[sums].shape)[*axis] != reals->count()) {
      return std::nullopt;
    }
    request.bias = {*reals, *axis};
    return fuse(sums, request);
  }

  std::optional<ValueId> fuse_pair(const Node& node, const rt::AffineOutput& output) {
    const std::optional<PlainOperand> a = plain_operand(node.inputs[0]);
    std::optional<PlainOperand> b = plain_operand(node.inputs[1]);
    if (!a || !b) return std::nullopt;
    if (node.op == Op::Sub) b->type.scale = -b->type.scale;
    return builder_for(node).emit(node.op == Op::Mul ? Op::QLinearMul : Op::QLinearAdd,
                                  {a->bytes, b->bytes},
                                  rt::QLinearPairParams{a->type, b->type, output});
  }

  std::optional<ValueId> fuse_average(const Node& node, const QuantizeRequest& request) {
    const rt::AffineOutput& output = request.output;
    const std::optional<PlainOperand> x = plain_operand(node.inputs[0]);
    if (!x) return std::nullopt;
    if (node.op == Op::Mean) {
      const std::optional<Shape>& shape = graph_[x->bytes].shape;
      if (!shape || std::ranges::count(*shape, 0) != 0) return std::nullopt;
      const int32_t keep_dims = node.params.as<rt::ReduceParams>().keep_dims;
      return builder_for(node).emit(Op::QLinearMean, {x->bytes, node.inputs[1]},
                                    rt::QLinearMeanParams{keep_dims, x->type, output});
    }
    const auto pool = node.params.as<rt::PoolParams>();
    if (pool.channel_window > 1) return std::nullopt;
    return builder_for(node).emit(Op::QLinearAvgPool, {x->bytes},
                                  rt::QLinearPoolParams{pool.window, pool.pads_with_zeros, x->type,
                                                        output, request.early_zero_point});
  }

  // The inputs from `first` to `last` are the data. Where one is dequantized and quantized again,
  // fuse-tables makes that a Lookup.
  std::optional<ValueId> fuse_parts(const Node& node, size_t first, size_t last,
                                    const QuantizeRequest& request) {
    std::vector<std::optional<ValueId>> parts(last);
    bool gains = false;
    for (size_t i = first; i < last; ++i) {
      parts[i] = fuse(node.inputs[i], request);
      gains = gains || parts[i] || dequantized_bytes(graph_, node.inputs[i]);
    }
    if (!gains) return std::nullopt;
    GraphBuilder out = builder_for(node);
    const AffineResult result = result_for(request);
    std::vector<ValueId> inputs = node.inputs;
    for (size_t i = first; i < last; ++i) {
      inputs[i] = parts[i] ? *parts[i]
                           : emit_affine_quantize(out, inputs[i], result.scale, result.zero_point,
                                                  DType::i8, result.range);
    }
    return out.emit_node(node.op, DType::i8, inputs, {DType::i8})[0];
  }

  AffineResult result_for(const QuantizeRequest& request) const {
    return {place_.inputs[1], place_.inputs[2], {request.output.low, request.output.high}};
  }

  // In units of the product of the scales.
  std::optional<Array> integer_bias(const Node& node, const DequantizedProduct& product,
                                    const QuantizeRequest& request) const {
    const Shape& shape = *graph_[node.outputs[0]].shape;
    const auto& [reals, axis] = *request.bias;
    if (shape.back() < 1 || shape.back() > kMaxBiasChannels) return std::nullopt;
    if (reals.count() != 1 && axis != shape.rank - 1) return std::nullopt;
    const float x_scale = graph_[product.x().scales].constant->elements<float>()[0];
    const std::span scales = graph_[product.weights().scales].constant->elements<float>();
    std::vector<int32_t> bias;
    for (Dim n = 0; n < shape.back(); ++n) {
      const double unit = x_scale * scales[n % std::ssize(scales)];
      const double real = reals.number(n % reals.count());
      const double units = real == 0 ? 0 : std::round(real / unit);
      const bool fits = std::abs(units) <= kMaxIntegerBias &&
                        std::abs(units * unit - real) <= kMaxBiasError * request.output.scale;
      if (!fits) return std::nullopt;
      bias.push_back(static_cast<int32_t>(units));
    }
    return Array::of(DType::i32, {shape.back()}, bias);
  }

  bool can_split(const Node& node, const DequantizedProduct& product) const {
    const auto params = node.params.as<rt::ConvParams>();
    const ValueId zero_points = product.weights().zero_points;
    return params.depthwise == 0 && graph_[zero_points].constant && graph_.rank(zero_points) == 0 &&
           can_split_transpose(params.window, *graph_[product.weights().integers].shape,
                               *graph_[node.inputs[0]].shape, *graph_[node.outputs[0]].shape);
  }

  std::optional<ValueId> fuse_product(const Node& node, const DequantizedProduct& product,
                                      const QuantizeRequest& request) {
    if (!plain_operand(node.inputs[0]) || !graph_[product.weights().scales].constant ||
        (node.op == Op::ConvTranspose && !can_split(node, product))) {
      return std::nullopt;
    }
    GraphBuilder out = builder_for(node);
    std::optional<ValueId> bias;
    if (request.bias) {
      const std::optional<Array> integers = integer_bias(node, product, request);
      if (!integers) return std::nullopt;
      bias = out.constant(*integers);
    }
    const AffineProduct operands = product.emit_operands(out);
    if (node.op != Op::ConvTranspose) {
      return emit_requantized_product(out, operands, bias, result_for(request));
    }
    const ValueId sizes =
        emit_batch_sizes(out, operands.x.integers, *graph_[node.outputs[0]].shape);
    return emit_requantized_conv_transpose(out, operands, bias, result_for(request), sizes);
  }

  Rewriter& graph_;
  const Node& place_;
};

}  // namespace

void fuse_qdq(Rewriter& graph, const Node& node) {
  if (node.op != Op::AffineQuantize || node.type != DType::i8) return;
  const std::optional<rt::AffineInput> type = plain_type(graph, node.inputs[1], node.inputs[2]);
  if (!type) return;
  const auto [low, high] = node.params.as<rt::AffineQuantizeParams>();
  const QuantizeRequest request = {{type->scale, type->zero_point, low, high}};
  if (const std::optional<ValueId> bytes = QdqFuser(graph, node).fuse(node.inputs[0], request)) {
    graph.replace(node, {*bytes});
  }
}

void multiply_integers(Rewriter& graph, const Node& node) {
  const std::optional<DequantizedProduct> product = DequantizedProduct::match(graph, node);
  if (!product || node.op == Op::ConvTranspose) return;
  GraphBuilder out = graph.builder_at(node, node);
  graph.replace(node, {emit_real_product(out, product->emit_operands(out))});
}

}  // namespace forge::compiler
