// Joins packed convolutions around a depthwise one into a ConvChain, which runs them by rows.
#include <algorithm>

#include "compiler/passes.h"
#include "graph/rewriter.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

// Every band reads all of a chain's weights, so they must stay in the second-level cache.
constexpr Dim kMaxWeights = 64 * 1024;
// Where two threads meet, both compute the rows that their windows share. This limits those rows,
// as a part of the image.
constexpr double kMaxOverlap = 0.35;
constexpr Dim kUsualHeight = 32;

enum class Kind { other, spatial, pointwise, sliding };

Kind kind_of(const Rewriter& graph, const Node& node) {
  if (node.op != Op::PackedConv && node.op != Op::SlidingConv) return Kind::other;
  const auto params = node.params.as<rt::ConvParams>();
  const std::optional<Shape>& input = graph[node.inputs[0]].shape;
  if (params.window.rank != 2 || !input) return Kind::other;
  if (node.op == Op::SlidingConv) {
    return input->back() == params.packed.n ? Kind::sliding : Kind::other;
  }
  if (input->back() != params.packed.k) return Kind::other;
  const auto is_point = [](const rt::WindowParams::Axis& axis) {
    return axis.size == 1 && axis.stride == 1 && axis.before == 0 && axis.after == 0;
  };
  return is_point(params.window.axes[0]) && is_point(params.window.axes[1]) ? Kind::pointwise
                                                                            : Kind::spatial;
}

bool has_residual(const Node& node) {
  return node.inputs.size() > 3;
}

Dim weight_count(const Rewriter& graph, const Node& node) {
  const std::optional<Shape>& shape = graph[node.inputs[1]].shape;
  return shape && shape->is_known() ? shape->count() : kMaxWeights;
}

double overlap(const Rewriter& graph, const Node& node) {
  const rt::WindowParams::Axis down = node.params.as<rt::ConvParams>().window.axes[0];
  const std::optional<Shape>& input = graph[node.inputs[0]].shape;
  const Dim height = input && rt::is_known((*input)[1]) ? (*input)[1] : kUsualHeight;
  const double shared = (down.size - 1.0) * down.dilation + 1 - down.stride;
  return std::max(shared, 0.0) / static_cast<double>(std::max<Dim>(height, 1));
}

std::vector<const Node*> longest_chain(const Rewriter& graph, const Node& head) {
  std::vector<const Node*> links{&head};
  Dim weights = weight_count(graph, head);
  double overlaps = 0;
  while (links.size() < rt::kMaxChainLength && !has_residual(*links.back())) {
    const ValueId end = links.back()->outputs[0];
    const Node* next = graph.sole_consumer(end);
    if (next == nullptr || next->inputs[0] != end) break;
    const Kind kind = kind_of(graph, *next);
    if (kind != Kind::pointwise && kind != Kind::sliding) break;
    weights += weight_count(graph, *next);
    overlaps += overlap(graph, *next);
    if (weights > kMaxWeights || overlaps > kMaxOverlap) break;
    links.push_back(next);
  }
  // An expansion is better left to the chain of the depthwise convolution that it feeds.
  const Node& last = *links.back();
  const rt::PackedSize size = last.params.as<rt::ConvParams>().packed;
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

void chain_from(Rewriter& graph, const Node& head) {
  if (graph.is_claimed(head) || kind_of(graph, head) == Kind::other) return;
  const std::vector<const Node*> links = longest_chain(graph, head);
  const auto slides = [&](const Node* link) { return kind_of(graph, *link) == Kind::sliding; };
  if (links.size() < 2 || std::ranges::none_of(links, slides)) return;

  const Node& last = *links.back();
  GraphBuilder out = graph.builder_at(last, last);
  std::vector<ValueId> inputs{head.inputs[0]};
  rt::ChainParams params{};
  for (const Node* link : links) {
    graph.claim(*link);
    inputs.insert(inputs.end(), {link->inputs[1], bias_of(out, *link)});
    rt::ConvParams& conv = params.links[params.length++];
    conv = link->params.as<rt::ConvParams>();
    conv.depthwise = slides(link) ? 1 : 0;
  }
  if (has_residual(last)) inputs.push_back(last.inputs[3]);
  graph.replace(last, {out.emit(Op::ConvChain, inputs, params)});
}

}  // namespace

void chain_convolutions(Graph& graph) {
  if (Rewriter::apply(graph, chain_from)) simplify(graph);
}

}  // namespace forge::compiler
