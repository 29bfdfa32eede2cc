#include "compiler/quantize/integer_graph.h"

#include <algorithm>
#include <cmath>

#include "compiler/analysis/elementwise.h"
#include "compiler/integer/integer_rules.h"
#include "compiler/integer/qdq_operands.h"
#include "compiler/integer/tabulate.h"
#include "graph/quantized/affine.h"
#include "runtime/kernels/integer/affine.h"
#include "runtime/params/integer_layer_params.h"
#include "runtime/params/reduction_params.h"

namespace forge::compiler {
namespace {

// A channel may reach this much further than the samples took it before its gain clips it.
constexpr float kGainHeadroom = 2;
constexpr float kMaxGain = 16;

// The int8 form of a value.
struct ByteTensor {
  ValueId id;
  rt::AffineInput type;
  std::vector<float> gains = {};  // see LayerScales; empty if all are 1
};

rt::AffineOutput as_output(const rt::AffineInput& type) {
  return {type.scale, type.zero_point, INT8_MIN, INT8_MAX};
}

rt::Requantization requantization_to(const rt::AffineInput& type) {
  return {rt::Rounding::twice, type.zero_point, INT8_MIN, INT8_MAX};
}

// What each entry of a Lookup's table stands for.
Array reals_of_every_byte(const rt::AffineInput& type) {
  const Array bytes = every_byte(DType::i8);
  std::vector<float> reals;
  for (const int8_t byte : bytes.elements<int8_t>())
    reals.push_back(rt::affine_dequantize(byte, type));
  return Array::of(DType::f32, {kByteValues}, reals);
}

template <typename T>
ValueId vector_constant(GraphBuilder& out, DType dtype, const std::vector<T>& elements) {
  return out.constant(Array::of(dtype, {std::ssize(elements)}, elements));
}

class IntegerGraphWriter {
 public:
  IntegerGraphWriter(const Calibration& calibration, const IntegerPlan& plan)
      : calibration_(calibration), plan_(plan), graph_(calibration.graph()) {}

  Graph write() {
    graph_.main.nodes.clear();
    const std::vector<Step>& steps = calibration_.steps();
    for (size_t i = 0; i < steps.size(); ++i) {
      const Step& step = steps[i];
      GraphBuilder out(graph_, graph_.main.nodes, step.node.origin);
      if (plan_.is_integer[i]) {
        emit_integer_step(out, step);
      } else {
        emit_float_node(out, step.fused ? *step.fused : step.node);
        i += step.followers;
      }
    }
    return std::move(graph_);
  }

 private:
  void emit_float_node(GraphBuilder& out, Node node) const {
    if (reads_only_shape(node) && plan_.bytes.contains(node.inputs[0])) {
      node.inputs[0] = bytes_.at(node.inputs[0]).id;
      node.type = DType::i8;
    }
    out.nodes().push_back(std::move(node));
  }

  void emit_integer_step(GraphBuilder& out, const Step& step) {
    const std::vector<ValueId>& outputs = step.node.outputs;
    if (!plan_.bytes.contains(outputs[0])) {
      emit_layer_to_floats(out, step);
      out.nodes().back().outputs = outputs;
      return;
    }
    const std::vector<ByteTensor> results =
        step.role == Role::move ? emit_move(out, step) : std::vector{emit_bytes(out, step)};
    for (size_t i = 0; i < outputs.size(); ++i) {
      const ByteTensor& result = bytes_[outputs[i]] = results[i];
      emit_affine_dequantize(out, {result.id, out.scalar(DType::f32, result.type.scale),
                                   out.scalar(DType::i32, result.type.zero_point)});
      out.nodes().back().outputs = {outputs[i]};
    }
  }

  ByteTensor emit_bytes(GraphBuilder& out, const Step& step) {
    const rt::AffineInput type = calibration_.type_of(step.node.outputs[0]).value();
    switch (step.role) {
      case Role::layer:
        return emit_layer(out, step, type);
      case Role::channel_affine:
        return {emit_channel_affine(out, step, type), type};
      case Role::table:
        return emit_table(out, step, type);
      case Role::concat:
        return {emit_concat(out, step, type), type};
      case Role::blend:
        return emit_blend(out, step);
      case Role::average:
        return {emit_average(out, step, type), type};
      default:
        return {emit_pair(out, step, type), type};
    }
  }

  const ByteTensor& bytes_of(GraphBuilder& out, ValueId value) {
    if (const auto found = bytes_.find(value); found != bytes_.end()) return found->second;
    const rt::AffineInput type = calibration_.type_of(value).value();
    const ValueId id = emit_affine_quantize(out, value, out.scalar(DType::f32, type.scale),
                                            out.scalar(DType::i32, type.zero_point), DType::i8,
                                            full_range(DType::i8));
    return bytes_[value] = {id, type};
  }

  // Layers

  bool is_integer(const Step* step) const {
    return step != nullptr && plan_.is_integer[step - calibration_.steps().data()];
  }

  // Whether a table is a clamp that does nothing within the range of that type, whatever the gains.
  bool is_idle_clamp(const Step& table, const rt::AffineInput& type) const {
    const std::optional<Call> call = as_call(graph_, table.node);
    if (!call || call->function.operation != rt::Operation::clamp) return false;
    return call->function.low <= 0 && call->function.high >= 0 &&
           rt::affine_quantize(call->function.low, as_output(type)) == INT8_MIN &&
           rt::affine_quantize(call->function.high, as_output(type)) == INT8_MAX;
  }

  // Where one layer alone reads another, the first may scale each channel up to fill the range, and
  // the second's weights undo that. It is free for a depthwise layer, which has a scale for each
  // of those channels. Any other pays with the precision of its weights, so it meets halfway.
  std::vector<float> output_gains(const Step& layer, const rt::AffineInput& type) const {
    std::vector<float> gains(layer.weights->outputs(), 1);
    const Step* reader = calibration_.sole_reader(layer.node.outputs[0]);
    if (is_integer(reader) && reader->role == Role::table && is_idle_clamp(*reader, type))
      reader = calibration_.sole_reader(reader->node.outputs[0]);
    if (!is_integer(reader) || reader->role != Role::layer) return gains;
    const Observation& seen = calibration_.observation(reader->operands[0]);
    const float lowest = rt::affine_dequantize(INT8_MIN, type);
    const float highest = rt::affine_dequantize(INT8_MAX, type);
    for (Dim n = 0; n < std::ssize(gains); ++n) {
      const auto [low, high] = seen.range(n);
      const float filled = std::max(low < 0 && lowest < 0 ? low / lowest : 0,
                                    high > 0 && highest > 0 ? high / highest : 0);
      // A channel that no sample woke may be of any size.
      if (filled == 0) continue;
      const float gain = std::clamp(1 / (kGainHeadroom * filled), 1.F, kMaxGain);
      gains[n] = reader->weights->is_depthwise() ? gain : std::sqrt(gain);
    }
    return gains;
  }

  IntegerWeights weights_for(const Step& step, const ByteTensor& x, float output_scale,
                             std::vector<float> gains = {}) const {
    const FloatWeights& weights = *step.weights;
    LayerScales scales = {x.type.scale, x.gains, std::vector<double>(weights.inputs()),
                          output_scale, std::move(gains)};
    scales.input_gains.resize(weights.inputs(), 1);
    scales.output_gains.resize(weights.outputs(), 1);
    if (step.role == Role::layer) {
      const Observation& seen = calibration_.observation(step.operands[0]);
      for (Dim i = 0; i < weights.inputs(); ++i) scales.input_means[i] = seen.mean(i);
    }
    return quantize_weights(weights, scales);
  }

  static std::vector<ValueId> layer_inputs(GraphBuilder& out, const ByteTensor& x,
                                           const IntegerWeights& weights) {
    return {x.id, out.constant(weights.filter), vector_constant(out, DType::i32, weights.bias),
            vector_constant(out, DType::f64, weights.multipliers)};
  }

  ByteTensor emit_layer(GraphBuilder& out, const Step& step, const rt::AffineInput& type) {
    const Node& node = step.node;
    const ByteTensor& x = bytes_of(out, step.operands[0]);
    const std::vector<float> gains = output_gains(step, type);
    std::vector<ValueId> inputs = layer_inputs(out, x, weights_for(step, x, type.scale, gains));
    const rt::QGemmParams gemm = {x.type.zero_point, 0, requantization_to(type)};
    if (node.op == Op::MatMul) return {out.emit(Op::QMatMul, inputs, gemm), type, gains};
    const rt::QConvParams conv = {node.params.as<rt::ConvParams>().window, gemm};
    if (node.op == Op::Conv) return {out.emit(Op::QConv, inputs, conv), type, gains};
    inputs[1] = out.transpose(inputs[1], {0, 1, 3, 2});
    inputs.push_back(emit_batch_sizes(out, x.id, *graph_[node.outputs[0]].shape));
    return {out.emit(Op::QConvTranspose, inputs, conv), type, gains};
  }

  // The sums are scaled in float32, so that scores and the like are not rounded to 256 values.
  void emit_layer_to_floats(GraphBuilder& out, const Step& step) {
    const ByteTensor& x = bytes_of(out, step.operands[0]);
    const IntegerWeights weights = weights_for(step, x, 1);
    const ValueId unused_scale = out.scalar(DType::f32, 1);
    AffineProduct product = {
        {x.id, unused_scale, out.scalar(DType::i32, x.type.zero_point)},
        {out.constant(weights.filter), unused_scale, out.scalar(DType::i32, 0)}};
    if (step.node.op == Op::Conv) product.window = step.node.params.as<rt::ConvParams>().window;
    const ValueId sums = out.cast(emit_centered_sums(out, product), DType::f32);
    const std::vector<float> factors(weights.multipliers.begin(), weights.multipliers.end());
    out.emit(Op::Add, {out.emit(Op::Mul, {sums, vector_constant(out, DType::f32, factors)}),
                       vector_constant(out, DType::f32, weights.real_bias)});
  }

  ValueId emit_channel_affine(GraphBuilder& out, const Step& step, const rt::AffineInput& type) {
    const ByteTensor& x = bytes_of(out, step.source);
    rt::WindowParams pixel = {step.weights->filter.shape().rank - 2, 0, {}};
    std::fill_n(pixel.axes, pixel.rank, rt::WindowParams::Axis{1, 1, 1, 0, 0});
    return out.emit(Op::QConv, layer_inputs(out, x, weights_for(step, x, type.scale)),
                    rt::QConvParams{pixel, {x.type.zero_point, 0, requantization_to(type)}});
  }

  // The steps between layers

  // Emits nothing for a table that changes no byte.
  static ValueId emit_lookup(GraphBuilder& out, ValueId x, const Array& reals,
                             const rt::AffineInput& type) {
    std::vector<int8_t> entries;
    for (const float real : reals.elements<float>())
      entries.push_back(static_cast<int8_t>(rt::affine_quantize(real, as_output(type))));
    const Array table = Array::of(DType::i8, {kByteValues}, entries);
    if (table.bytes() == every_byte(DType::i8).bytes()) return x;
    return out.emit(Op::Lookup, {x, out.constant(table)});
  }

  ByteTensor emit_table(GraphBuilder& out, const Step& step, const rt::AffineInput& type) {
    const ByteTensor& x = bytes_of(out, step.source);
    const Array reals = tabulate(step, x.type);
    return {emit_lookup(out, x.id, reals, type), type, x.gains};
  }

  // The earlier tables of its source may have stayed float32, so it evaluates those too.
  Array tabulate(const Step& table, const rt::AffineInput& source_type) {
    const Array source = reals_of_every_byte(source_type);
    for (const Step& step : calibration_.steps()) {
      if (step.role != Role::table || step.source != table.source) continue;
      if (!tables_.contains(step.node.outputs[0]))
        tables_[step.node.outputs[0]] = evaluate_table(graph_, step, source, tables_).value();
    }
    return tables_.at(table.node.outputs[0]);
  }

  ValueId emit_pair(GraphBuilder& out, const Step& step, const rt::AffineInput& type) {
    const ByteTensor& a = bytes_of(out, step.operands[0]);
    const ByteTensor& b = bytes_of(out, step.operands[1]);
    if (step.role == Role::product) {
      const double multiplier = double{a.type.scale} * b.type.scale / type.scale;
      return out.emit(Op::QMul, {a.id, b.id},
                      rt::QMulParams{a.type.zero_point, b.type.zero_point,
                                     rt::quantize_multiplier(multiplier), requantization_to(type)});
    }
    rt::QLinearPairParams sum = {a.type, b.type, as_output(type)};
    if (step.node.op == Op::Sub) sum.b.scale = -sum.b.scale;
    const std::optional<rt::ScaledSumParams> scaled = nearest_scaled_sum(sum);
    return scaled ? out.emit(Op::ScaledSum, {a.id, b.id}, *scaled)
                  : out.emit(Op::QLinearAdd, {a.id, b.id}, sum);
  }

  ValueId emit_average(GraphBuilder& out, const Step& step, const rt::AffineInput& type) {
    const Node& node = step.node;
    const ByteTensor& x = bytes_of(out, step.operands[0]);
    if (node.op == Op::Mean) {
      const int32_t keep_dims = node.params.as<rt::ReduceParams>().keep_dims;
      return out.emit(Op::QLinearMean, {x.id, node.inputs[1]},
                      rt::QLinearMeanParams{keep_dims, x.type, as_output(type)});
    }
    const auto pool = node.params.as<rt::PoolParams>();
    return out.emit(
        Op::QLinearAvgPool, {x.id},
        rt::QLinearPoolParams{pool.window, pool.pads_with_zeros, x.type, as_output(type)});
  }

  ByteTensor emit_blend(GraphBuilder& out, const Step& step) {
    const Node& node = step.node;
    const ByteTensor& x = bytes_of(out, step.operands[0]);
    if (node.op == Op::ResizeBilinear)
      return {out.emit(Op::QResizeBilinear, {x.id, node.inputs[1]}, node.params), x.type};
    const rt::WindowParams window = node.params.as<rt::PoolParams>().window;
    const bool is_one_pixel = window.axes[0].size == 1 && window.axes[1].size == 1;
    return {out.emit(is_one_pixel ? Op::QMaxPool : Op::QAvgPool, {x.id},
                     rt::QPoolParams{window, INT8_MIN, INT8_MAX, 0}),
            x.type};
  }

  std::vector<ByteTensor> emit_move(GraphBuilder& out, const Step& step) {
    const Node& node = step.node;
    const ByteTensor& x = bytes_of(out, step.operands[0]);
    if (node.op == Op::Pad) {
      const ValueId zero = out.scalar(DType::i8, x.type.zero_point);
      return {{out.emit(Op::Pad, {x.id, node.inputs[1], zero}), x.type}};
    }
    std::vector<ByteTensor> results;
    for (const ValueId id : emit_moved(out, node, x.id)) results.push_back({id, x.type});
    return results;
  }

  // A part that has other readers too has a type of its own.
  ValueId emit_concat(GraphBuilder& out, const Step& step, const rt::AffineInput& type) {
    std::vector<ValueId> inputs = step.node.inputs;
    for (size_t i = 0; i < step.operands.size(); ++i) {
      const ByteTensor& part = bytes_of(out, step.operands[i]);
      inputs[i] = emit_lookup(out, part.id, reals_of_every_byte(part.type), type);
    }
    return out.emit(Op::Concat, inputs);
  }

  const Calibration& calibration_;
  const IntegerPlan& plan_;
  Graph graph_;
  std::map<ValueId, ByteTensor> bytes_;
  std::map<ValueId, Array> tables_;  // the real result for each byte of its source
};

}  // namespace

Graph integer_graph(const Calibration& calibration, const IntegerPlan& plan) {
  return IntegerGraphWriter(calibration, plan).write();
}

}  // namespace forge::compiler
