// kernels/integer/packed_layer.h describes the operands that this makes.
#include <algorithm>

#include "compiler/integer/integer_rules.h"
#include "runtime/kernels/integer/int8_packing.h"
#include "runtime/kernels/integer/int8_ranges.h"

namespace forge::compiler {
namespace {

// A constant filter, as a matrix whose columns are its last axis.
struct FilterMatrix {
  Array elements;
  Dim groups = 1;
  Dim word = rt::kQuad;  // see rt::pack_int8_panels()

  Dim columns() const { return elements.shape().back(); }
  Dim k() const { return elements.count() / columns(); }
  Dim group_columns() const { return columns() / groups; }
  Dim group_panels() const { return rt::panel_count(group_columns()); }
  Dim panels() const { return groups * group_panels(); }
  const int8_t* group(Dim i) const {
    return elements.elements<int8_t>().data() + i * group_columns();
  }
};

ValueId packed_constant(GraphBuilder& out, Array array) {
  const ValueId id = out.constant(std::move(array));
  out.graph()[id].is_packed = true;
  return id;
}

ValueId emit_panels(GraphBuilder& out, const FilterMatrix& filter) {
  const Shape shape = {filter.panels(), rt::round_up(filter.k(), filter.word), rt::kPanel};
  std::vector<int8_t> panels(shape.count());
  for (Dim group = 0; group < filter.groups; ++group) {
    rt::pack_int8_panels(filter.group(group), filter.k(), filter.group_columns(), filter.columns(),
                         filter.word, &panels[group * (shape.count() / filter.groups)]);
  }
  return packed_constant(out, Array::of(DType::i8, shape, panels));
}

// Each column's sum. With a bias, that bias less the sum times the input's zero point.
ValueId emit_sums(GraphBuilder& out, const FilterMatrix& filter, const rt::QGemmParams& params,
                  const Array* bias) {
  std::vector<int32_t> sums(filter.panels() * rt::kPanel);
  const Dim columns = filter.group_columns();
  for (Dim group = 0; group < filter.groups; ++group) {
    int32_t* own = &sums[group * filter.group_panels() * rt::kPanel];
    rt::sum_int8_columns(filter.group(group), filter.k(), columns, filter.columns(),
                         params.filter_zero_point, own);
    if (bias == nullptr) continue;
    rt::fold_zero_point(&bias->elements<int32_t>()[group * columns], params.input_zero_point,
                        columns, own);
  }
  return packed_constant(out, Array::of(DType::i32, {filter.panels(), rt::kPanel}, sums));
}

ValueId emit_scaling(GraphBuilder& out, const FilterMatrix& filter, const Array& scales,
                     rt::Rounding rounding) {
  const std::span<const double> reals = scales.elements<double>();
  const Dim step = reals.size() == 1 ? 0 : 1;
  if (rounding == rt::Rounding::float64) {
    std::vector<double> padded(filter.panels() * rt::kPanel);
    for (Dim n = 0; n < filter.columns(); ++n) padded[n] = reals[n * step];
    return packed_constant(out, Array::of(DType::f64, {filter.panels(), rt::kPanel}, padded));
  }
  std::vector<rt::PanelScaling> panels(filter.panels());
  for (Dim group = 0; group < filter.groups; ++group) {
    rt::pack_scaling(&reals[group * filter.group_columns() * step], step, filter.group_columns(),
                     &panels[group * filter.group_panels()]);
  }
  return packed_constant(out, Array::of(DType::i32, {filter.panels(), 2, rt::kPanel}, panels));
}

// The nodes after a layer that it takes in.
struct Followers {
  const Node* last;
  std::optional<ValueId> table = {};
  std::optional<ValueId> residual = {};
  rt::ScaledSumParams sum = {};
};

Followers claim_followers(Rewriter& graph, const Node& layer) {
  Followers followers = {&layer};
  ValueId result = layer.outputs[0];
  const Node* next = graph.sole_consumer(result);
  if (next != nullptr && next->op == Op::Lookup && graph[next->inputs[1]].constant &&
      graph[next->outputs[0]].dtype == DType::i8) {
    followers = {next, next->inputs[1]};
    graph.claim(*next);
    result = next->outputs[0];
    next = graph.sole_consumer(result);
  }
  if (next == nullptr || next->op != Op::ScaledSum) return followers;
  const bool is_first = next->inputs[0] == result;
  const ValueId other = next->inputs[is_first ? 1 : 0];
  if (!graph[result].shape || graph[result].shape != graph[other].shape) return followers;
  rt::ScaledSumParams sum = next->params.as<rt::ScaledSumParams>();
  if (!is_first) {
    std::swap(sum.a_zero_point, sum.b_zero_point);
    std::swap(sum.a_factor, sum.b_factor);
  }
  graph.claim(*next);
  return {next, followers.table, other, sum};
}

// Whether the tiles can do the node's requantization, with its bias and scales.
bool suits_tiles(const Rewriter& graph, const Node& node, const rt::QGemmParams& params) {
  const std::optional<Array>& bias = graph[node.inputs[2]].constant;
  const std::optional<Array>& scales = graph[node.inputs[3]].constant;
  const auto is_ordinary = [](double scale) { return scale >= 0 && scale < 1 << 30; };
  const rt::Rounding rounding = params.output.rounding;
  return bias && bias->dtype() == DType::i32 && scales &&
         std::ranges::all_of(scales->elements<double>(), is_ordinary) &&
         rt::is_int8_range(rt::range_of(params.output)) &&
         (rounding == rt::Rounding::twice ||
          (rounding == rt::Rounding::float64 && node.op == Op::QMatMul));
}

// `gemm` is within `params`, and gets the residual's attributes.
template <typename LayerParams>
void replace_with_packed(Rewriter& graph, const Node& node, Op op, const FilterMatrix& filter,
                         const LayerParams& params, rt::QGemmParams& gemm) {
  if (graph[node.outputs[0]].dtype == DType::i32) {
    GraphBuilder out = graph.builder_at(node, node);
    const std::vector<ValueId> inputs = {node.inputs[0], emit_panels(out, filter),
                                         emit_sums(out, filter, gemm, nullptr), node.inputs[2]};
    graph.replace(node, {out.emit_as(DType::i32, op, inputs, params)});
    return;
  }
  if (!suits_tiles(graph, node, gemm)) return;
  const Followers followers = claim_followers(graph, node);
  GraphBuilder out = graph.builder_at(*followers.last, node);
  std::vector<ValueId> inputs = {
      node.inputs[0], emit_panels(out, filter),
      emit_sums(out, filter, gemm, &*graph[node.inputs[2]].constant),
      emit_scaling(out, filter, *graph[node.inputs[3]].constant, gemm.output.rounding),
      followers.table ? *followers.table : out.constant({DType::i8, {0}, std::string()})};
  if (followers.residual) inputs.push_back(*followers.residual);
  gemm.residual = followers.sum;
  graph.replace(*followers.last, {out.emit(op, inputs, params)});
}

bool is_packable(const std::optional<Array>& filter) {
  return filter && filter->count() > 0 && filter->count() < INT32_MAX / 2;
}

void pack_qconv(Rewriter& graph, const Node& node) {
  auto params = node.params.as<rt::QConvParams>();
  const std::optional<Array>& constant = graph[node.inputs[1]].constant;
  const std::optional<Shape>& input = graph[node.inputs[0]].shape;
  if (!is_packable(constant) || !input || input->back() < 1 || !graph[node.outputs[0]].shape ||
      !rt::has_int8_operands(params.gemm)) {
    return;
  }
  const Shape& shape = constant->shape();
  const int rank = params.window.rank;
  for (int i = 0; i < rank; ++i) params.window.axes[i].size = static_cast<int32_t>(shape[i]);
  params.gemm.packed = {static_cast<int32_t>(shape[rank]), static_cast<int32_t>(shape.back()),
                        static_cast<int32_t>(input->back())};
  const Dim groups = input->back() / shape[rank];
  const bool is_depthwise = rank <= 2 && shape[rank] == 1 && groups == shape.back() && groups > 1;
  params.is_depthwise = is_depthwise ? 1 : 0;
  const FilterMatrix filter =
      is_depthwise ? FilterMatrix{*constant, 1, 1} : FilterMatrix{*constant, groups};
  const Op requantizing = is_depthwise ? Op::PackedQDepthwiseConv : Op::PackedQConv;
  replace_with_packed(graph, node, node.op == Op::QConv ? requantizing : Op::PackedConvInteger,
                      filter, params, params.gemm);
}

void pack_qmatmul(Rewriter& graph, const Node& node) {
  auto params = node.params.as<rt::QGemmParams>();
  const Value& b = graph[node.inputs[1]];
  if (!b.shape || b.shape->rank < 2 || !rt::has_int8_operands(params)) return;
  if (b.shape->rank == 2 && is_packable(b.constant)) {
    params.packed = {static_cast<int32_t>((*b.shape)[0]), static_cast<int32_t>((*b.shape)[1]), 0};
    replace_with_packed(graph, node,
                        node.op == Op::QMatMul ? Op::PackedQMatMul : Op::PackedMatMulInteger,
                        {*b.constant}, params, params);
  } else if (node.op == Op::QMatMul && (*b.shape)[b.shape->rank - 2] > 0 &&
             suits_tiles(graph, node, params)) {
    graph.replace(node,
                  {graph.builder_at(node, node).emit(Op::BatchedQMatMul, node.inputs, params)});
  }
}

}  // namespace

void pack_integer_layer(Rewriter& graph, const Node& node) {
  if (node.type != DType::i8) return;
  if (is_one_of(node.op, {Op::QConv, Op::ConvInteger})) pack_qconv(graph, node);
  if (is_one_of(node.op, {Op::QMatMul, Op::MatMulInteger})) pack_qmatmul(graph, node);
}

}  // namespace forge::compiler
