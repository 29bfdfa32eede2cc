// Joins packed convolutions around a depthwise one into a ConvChain or a QConvChain, which runs
// them by rows.
#include <algorithm>

#include "compiler/passes.h"
#include "graph/rewriter.h"
#include "runtime/params/integer_params.h"

namespace forge::compiler {
namespace {

// Every band reads all of a chain's weights, so they must stay in the second-level cache.
constexpr Dim kMaxWeights = 64 * 1024;
// Where two threads meet, both compute the rows that their windows share. This limits those rows,
// as a part of the image.
constexpr double kMaxOverlap = 0.35;
constexpr Dim kUsualHeight = 32;

enum class Kind { other, spatial, pointwise, depthwise };

// What a packed convolution of either type is to a chain.
struct Link {
  Kind kind = Kind::other;
  rt::WindowParams window = {};
  rt::PackedSize packed = {};
  bool has_residual = false;
  rt::Rounding rounding = {};
};

Link as_link(const Rewriter& graph, const Node& node) {
  Link link;
  if (is_one_of(node.op, {Op::PackedConv, Op::SlidingConv, Op::HalfConv, Op::HalfDepthwiseConv})) {
    const auto params = node.params.as<rt::ConvParams>();
    link = {Kind::other, params.window, params.packed, node.inputs.size() > 3};
  } else if (is_one_of(node.op, {Op::PackedQConv, Op::PackedQDepthwiseConv, Op::PackedQLinearConv,
                                 Op::PackedQLinearDepthwiseConv})) {
    const auto params = node.params.as<rt::QConvParams>();
    link = {Kind::other, params.window, params.gemm.packed,
            node.inputs.size() > 1 + rt::kLayerOperands, params.gemm.output.rounding};
  }
  if (link.window.rank != 2 || !graph[node.inputs[0]].shape) return {};
  const Dim channels = graph[node.inputs[0]].shape->back();
  const auto is_point = [](const rt::WindowParams::Axis& axis) {
    return axis.size == 1 && axis.stride == 1 && axis.before == 0 && axis.after == 0;
  };
  if (is_one_of(node.op, {Op::SlidingConv, Op::HalfDepthwiseConv, Op::PackedQDepthwiseConv,
                          Op::PackedQLinearDepthwiseConv})) {
    if (channels == link.packed.n) link.kind = Kind::depthwise;
  } else if (channels == link.packed.k) {
    const bool is_pointwise = is_point(link.window.axes[0]) && is_point(link.window.axes[1]);
    link.kind = is_pointwise ? Kind::pointwise : Kind::spatial;
  }
  return link;
}

Kind kind_of(const Rewriter& graph, const Node& node) {
  return as_link(graph, node).kind;
}

Dim weight_count(const Rewriter& graph, const Node& node) {
  const std::optional<Shape>& shape = graph[node.inputs[1]].shape;
  return shape && shape->is_known() ? shape->count() : kMaxWeights;
}

double overlap(const Rewriter& graph, const Node& node) {
  const rt::WindowParams::Axis down = as_link(graph, node).window.axes[0];
  const std::optional<Shape>& input = graph[node.inputs[0]].shape;
  const Dim height = input && rt::is_known((*input)[1]) ? (*input)[1] : kUsualHeight;
  const double shared = (down.size - 1.0) * down.dilation + 1 - down.stride;
  return std::max(shared, 0.0) / static_cast<double>(std::max<Dim>(height, 1));
}

std::vector<const Node*> longest_chain(const Rewriter& graph, const Node& head) {
  std::vector<const Node*> links{&head};
  Dim weights = weight_count(graph, head);
  double overlaps = 0;
  while (links.size() < rt::kMaxChainLength && !as_link(graph, *links.back()).has_residual) {
    const ValueId end = links.back()->outputs[0];
    const Node* next = graph.sole_consumer(end);
    if (next == nullptr || next->inputs[0] != end) break;
    if (as_link(graph, *next).rounding != as_link(graph, head).rounding) break;
    const Kind kind = kind_of(graph, *next);
    if (kind != Kind::pointwise && kind != Kind::depthwise) break;
    weights += weight_count(graph, *next);
    overlaps += overlap(graph, *next);
    if (weights > kMaxWeights || overlaps > kMaxOverlap) break;
    links.push_back(next);
  }
  // An expansion is better left to the chain of the depthwise convolution that it feeds.
  const Node& last = *links.back();
  const rt::PackedSize size = as_link(graph, last).packed;
  const bool follows_pointwise =
      links.size() > 1 && kind_of(graph, **(links.end() - 2)) == Kind::pointwise;
  if (follows_pointwise && kind_of(graph, last) == Kind::pointwise && size.n > size.k) {
    links.pop_back();
  }
  return links;
}

ValueId bias_of(GraphBuilder& out, const Node& node) {
  if (node.inputs.size() > 2) return node.inputs[2];
  const Dim columns = node.params.as<rt::ConvParams>().packed.n;
  const Array zeros = Array::of(DType::f32, {columns}, std::vector<float>(columns));
  return out.emit(Op::PackPanels, {out.constant(zeros)}, rt::PackParams{});
}

ValueId emit_float_chain(GraphBuilder& out, const std::vector<const Node*>& links) {
  std::vector<ValueId> inputs{links[0]->inputs[0]};
  rt::ChainParams params{};
  for (const Node* link : links) {
    inputs.insert(inputs.end(), {link->inputs[1], bias_of(out, *link)});
    rt::ConvParams& conv = params.links[params.length++];
    conv = link->params.as<rt::ConvParams>();
    conv.depthwise = is_one_of(link->op, {Op::SlidingConv, Op::HalfDepthwiseConv}) ? 1 : 0;
    if (link->inputs.size() > 3) inputs.push_back(link->inputs[3]);
  }
  return out.emit(links[0]->type == DType::f16 ? Op::HalfConvChain : Op::ConvChain, inputs, params);
}

ValueId emit_int8_chain(GraphBuilder& out, const std::vector<const Node*>& links) {
  std::vector<ValueId> inputs{links[0]->inputs[0]};
  rt::QChainParams params{};
  for (const Node* link : links) {
    inputs.insert(inputs.end(), link->inputs.begin() + 1, link->inputs.end());
    params.links[params.length++] = link->params.as<rt::QConvParams>();
  }
  const bool has_float_tiles = params.links[0].gemm.output.rounding == rt::Rounding::float32;
  return out.emit(has_float_tiles ? Op::QLinearConvChain : Op::QConvChain, inputs,
                  Params(params).without_trailing_zeros());
}

void chain_from(Rewriter& graph, const Node& head) {
  if (graph.is_claimed(head) || kind_of(graph, head) == Kind::other) return;
  const std::vector<const Node*> links = longest_chain(graph, head);
  const auto is_depthwise = [&](const Node* link) {
    return kind_of(graph, *link) == Kind::depthwise;
  };
  if (links.size() < 2 || std::ranges::none_of(links, is_depthwise)) return;

  for (const Node* link : links) graph.claim(*link);
  const Node& last = *links.back();
  GraphBuilder out = graph.builder_at(last, last);
  graph.replace(last,
                {is_float(head.type) ? emit_float_chain(out, links) : emit_int8_chain(out, links)});
}

}  // namespace

void chain_convolutions(Graph& graph) {
  if (Rewriter::apply(graph, chain_from)) simplify(graph);
}

}  // namespace forge::compiler
