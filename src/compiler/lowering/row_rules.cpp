#include "compiler/lowering/row_rules.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "graph/op_cost.h"
#include "runtime/params/all.h"

namespace forge::compiler {
namespace {

using rt::RowRule;
using RowKind = RowRule::Kind;

template <typename Struct>
bool has_params(const Node& node) {
  return *op_info(node.op).params == typeid(Struct);
}

// None if an axis is out of range.
std::optional<int32_t> axis_bits(const std::vector<int64_t>& axes) {
  int32_t bits = 0;
  for (const int64_t axis : axes) {
    if (axis < -rt::kMaxRank || axis >= rt::kMaxRank) return std::nullopt;
    bits |= 1 << (axis >= 0 ? axis : rt::kMaxRank - 1 - axis);
  }
  return bits;
}

RowRule rule_along(const std::vector<int64_t>& axes, RowKind kind = RowKind::pointwise) {
  const std::optional<int32_t> bits = axis_bits(axes);
  return bits ? RowRule{.kind = kind, .whole_axes = *bits} : RowRule{};
}

// For a node that works along the axes in that input.
RowRule rule_along(const Value& axes) {
  return axes.constant ? rule_along(axes.constant->integers()) : RowRule{};
}

template <typename Struct>
RowRule window_rule(const Node& node) {
  if (node.params.as<Struct>().window.rank != 2) return {};
  using enum Op;
  return {.kind = RowKind::window,
          .window_offset = offsetof(Struct, window),
          .has_filter = is_one_of(node.op, {Conv, ConvTranspose, QConv, QConvTranspose}) ? 1 : 0};
}

template <typename Struct>
RowRule chain_rule(const Node& node) {
  static_assert(sizeof(Struct) <= rt::kMaxBandedParamsBytes);
  using LinkParams = std::remove_extent_t<decltype(Struct::links)>;
  return {.kind = RowKind::window,
          .windows = node.params.as<Struct>().length,
          .window_offset = offsetof(Struct, links) + offsetof(LinkParams, window),
          .window_stride = sizeof(LinkParams)};
}

// The sizes may leave out the batch and the channels.
RowRule transposed_rule(const Graph& graph, const Node& node, RowRule rule, int32_t sizes) {
  const std::optional<Shape>& shape = graph[node.inputs[sizes]].shape;
  if (rule.kind == RowKind::none || (shape != Shape{2} && shape != Shape{4})) return {};
  const bool has_channels_first = has_params<rt::ConvParams>(node) &&
                                  node.params.as<rt::ConvParams>().sizes_have_channels_first != 0;
  rule.kind = RowKind::transposed;
  rule.sizes = sizes;
  rule.height_index = shape == Shape{2} ? 0 : has_channels_first ? 2 : 1;
  return rule;
}

// A convolution or a pool is known by its attributes, so a new kernel for one needs no entry here.
RowRule layer_rule(const Node& node) {
  if (node.outputs.size() != 1) return {};
  if (has_params<rt::ConvParams>(node)) return window_rule<rt::ConvParams>(node);
  // The sums of a dynamically quantized layer have a zero point for each image.
  if (has_params<rt::QConvParams>(node) &&
      !is_one_of(node.op, {Op::ConvInteger, Op::PackedConvInteger})) {
    return window_rule<rt::QConvParams>(node);
  }
  if (has_params<rt::ChainParams>(node)) return chain_rule<rt::ChainParams>(node);
  if (has_params<rt::QChainParams>(node)) return chain_rule<rt::QChainParams>(node);
  if (has_params<rt::QPoolParams>(node)) return window_rule<rt::QPoolParams>(node);
  if (has_params<rt::QLinearPoolParams>(node)) return window_rule<rt::QLinearPoolParams>(node);
  if (has_params<rt::PoolParams>(node) && node.params.as<rt::PoolParams>().channel_window <= 1) {
    return window_rule<rt::PoolParams>(node);
  }
  return op_info(node.op).macs == op_cost::packed_matmul ? rule_along({-1}) : RowRule{};
}

// With aligned corners, a row's place depends on the image's height.
RowRule resize_rule(const Node& node, int32_t halo) {
  if (node.params.as<rt::ResizeParams>().align_corners != 0) return {};
  RowRule rule = rule_along({2, 3}, RowKind::resize);
  rule.axis = 1;
  rule.halo = halo;
  return rule;
}

RowRule interpolate_rule(const Graph& graph, const Node& node) {
  using enum rt::InterpolateParams::Coordinates;
  const auto params = node.params.as<rt::InterpolateParams>();
  const std::optional<Array>& scale = graph[node.inputs[2]].constant;
  const bool is_whole = scale && scale->count() == 1 && std::fmod(scale->number(0), 1) == 0;
  if (!is_whole || params.axis == 0 || params.coordinates == align_corners ||
      params.coordinates == crop) {
    return rule_along({params.axis});
  }
  return {.kind = RowKind::resize, .axis = params.axis, .halo = 2};
}

RowRule strided_slice_rule(const Graph& graph, const Node& node) {
  const auto masks = node.params.as<rt::StridedSliceParams>();
  const std::optional<Array>& strides = graph[node.inputs[3]].constant;
  if (masks.new_axis_mask != 0 || masks.shrink_axis_mask != 0 || !strides ||
      !std::ranges::all_of(strides->integers(), [](int64_t stride) { return stride == 1; })) {
    return {};
  }
  return {.kind = RowKind::strided_slice};
}

RowRule linear_quantization_rule(const Graph& graph, const Node& node) {
  const std::optional<Shape>& scales = graph[node.inputs[1]].shape;
  if (scales && scales->count() == 1) return {.kind = RowKind::pointwise};
  return rule_along({node.params.as<rt::LinearQuantizationParams>().axis});
}

// It normalizes as many of the last axes as its scale has.
RowRule layer_norm_rule(const Value& scale) {
  if (!scale.shape) return {};
  std::vector<int64_t> axes(scale.shape->rank);
  std::iota(axes.begin(), axes.end(), -scale.shape->rank);
  return rule_along(axes);
}

RowRule with_images(RowRule rule, size_t count) {
  rule.images = static_cast<int32_t>(count);
  return rule;
}

// Its scale and its offset may also have shapes that do not broadcast, and its last axis must fill
// a vector.
RowRule half_affine_rule(const Graph& graph, const Node& node) {
  const auto broadcasts = [&](ValueId id) {
    return graph[id].shape && (graph[id].shape->rank <= 1 || graph[id].shape->rank == 4);
  };
  if (!std::ranges::all_of(node.inputs, broadcasts)) return {};
  return with_images(rule_along({-1}), node.inputs.size());
}

}  // namespace

RowRule row_rule_of(const Graph& graph, const Node& node) {
  using enum Op;
  if (has_trait(node.op, rt::kElementwise) || node.op == Formula) {
    return with_images({.kind = RowKind::pointwise}, node.inputs.size());
  }
  switch (node.op) {
    case HalfAffine:
      return half_affine_rule(graph, node);
    case FromHalf:
    case Lookup:
    case InterpolatedLookup:
      return {.kind = RowKind::pointwise};
    case QuantizeLinear:
    case DequantizeLinear:
      return linear_quantization_rule(graph, node);
    case BiasAddChannelsFirst:
      return rule_along({1});
    case LayerNorm:
      return layer_norm_rule(graph[node.inputs[1]]);
    case LRN:
    case Softmax:
    case LogSoftmax:
    case QSoftmax:
    case PackedQMatMul:
    case PackedQLinearMatMul:
      return rule_along({-1});
    case Concat:
      return with_images(rule_along(graph[node.inputs.back()]), node.inputs.size() - 1);
    case Split:
    case SplitV:
    case ArgMax:
    case ArgMin:
    case Sum:
    case Mean:
    case Max:
    case Min:
      return rule_along(graph[node.inputs.back()]);
    case Transpose:
      return {.kind = RowKind::transpose};
    case Reshape:
    case ExpandDims:
    case Squeeze:
    case EnsureShape:
      return {.kind = RowKind::view};
    case DepthToSpace:
    case SpaceToDepth:
      return rule_along({node.params.as<rt::DepthShuffleParams>().channels_first != 0 ? 1 : 3},
                        RowKind::shuffle);
    case Pad:
      return {.kind = RowKind::pad};
    case MirrorPad:
      return {.kind = RowKind::mirror_pad};
    case Slice:
      return {.kind = RowKind::slice};
    case StridedSlice:
      return strided_slice_rule(graph, node);
    case ResizeNearestNeighbor:
      return resize_rule(node, 0);
    case ResizeBilinear:
      return {.kind = RowKind::placed_resize, .axis = 1, .halo = 1};
    case QResizeBilinear:
      return resize_rule(node, 1);
    case ResizeBicubic:
      return resize_rule(node, 2);
    case Interpolate:
      return interpolate_rule(graph, node);
    case SumPatches:
      return transposed_rule(graph, node, layer_rule(node), 1);
    case ConvTranspose:
      return transposed_rule(graph, node, layer_rule(node), 2);
    case QConvTranspose:
      return transposed_rule(graph, node, layer_rule(node), 4);
    default:
      // Any other layer that is told its output's sizes needs an entry above.
      return has_trait(node.op, rt::kFreeSizes) ? RowRule{} : layer_rule(node);
  }
}

}  // namespace forge::compiler
