#include "compiler/half/half_writer.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "compiler/half/affine_steps.h"
#include "compiler/half/half_layers.h"
#include "compiler/lowering/compact_encoding.h"
#include "graph/builder.h"
#include "runtime/half.h"
#include "runtime/microkernels/half/half_output.h"
#include "runtime/params/all.h"

namespace forge::compiler {
namespace {

bool multiplies_matrices(const Node& node) {
  return is_one_of(node.op, {Op::PackedMatMul, Op::ActivatedMatMul});
}

bool is_depthwise_layer(const Node& node) {
  return is_one_of(node.op, {Op::PackedDepthwiseConv, Op::SlidingConv});
}

Op half_op_of_layer(const Node& node) {
  if (multiplies_matrices(node)) return Op::HalfMatMul;
  if (is_depthwise_layer(node)) return Op::HalfDepthwiseConv;
  const rt::WindowParams window = node.params.as<rt::ConvParams>().window;
  const bool is_3x3 = window.rank == 2 && window.axes[0].size == 3 && window.axes[1].size == 3;
  return node.op == Op::WinogradConv && is_3x3 ? Op::HalfWinogradConv : Op::HalfConv;
}

bool has_vector_of_channels(const Value& value) {
  return value.shape && value.shape->rank > 2 && value.shape->back() >= rt::kHalfLanes;
}

bool is_half_pool(const Graph& graph, const Node& node) {
  if (!is_one_of(node.op, {Op::MaxPool, Op::AvgPool})) return false;
  const auto params = node.params.as<rt::PoolParams>();
  const auto fits = [](const rt::WindowParams::Axis& axis) {
    return axis.dilation == 1 && axis.before < axis.size && axis.after < axis.size;
  };
  return params.window.rank <= 2 && params.channel_window <= 1 &&
         std::ranges::all_of(std::span(params.window.axes, params.window.rank), fits) &&
         has_vector_of_channels(graph[node.inputs[0]]);
}

bool is_mean_of_image(const Graph& graph, const Node& node) {
  if (node.op != Op::Mean || !has_vector_of_channels(graph[node.inputs[0]]) ||
      !graph[node.inputs[1]].constant) {
    return false;
  }
  const int rank = graph[node.inputs[0]].shape->rank;
  std::set<int64_t> axes;
  for (const int64_t axis : graph[node.inputs[1]].constant->integers()) {
    axes.insert(axis < 0 ? axis + rank : axis);
  }
  return std::ssize(axes) == rank - 2 && !axes.contains(0) && !axes.contains(rank - 1);
}

// The end of a transposed convolution whose patches are squares that just touch.
bool tiles_patches(const Graph& graph, const Node& node) {
  if (node.op != Op::SumPatches || node.inputs.size() > 3) return false;
  if (node.inputs.size() > 2 && !graph[node.inputs[2]].constant) return false;
  const std::optional<Shape>& patches = graph[node.inputs[0]].shape;
  const Value& image = graph[node.outputs[0]];
  const rt::WindowParams window = node.params.as<rt::ConvParams>().window;
  if (window.rank != 2 || !patches || !has_vector_of_channels(image)) return false;
  const int32_t side = window.axes[0].size;
  return side > 1 && std::ranges::all_of(std::array{0, 1}, [&](int i) {
           const rt::WindowParams::Axis& axis = window.axes[i];
           const Dim size = (*patches)[i + 1];
           return axis.size == side && axis.stride == side && axis.dilation == 1 &&
                  axis.before == 0 && rt::is_known(size) && (*image.shape)[i + 1] == size * side;
         });
}

// Its kernel serves every type.
bool only_moves_floats(const Graph& graph, const Node& node) {
  using enum Op;
  const auto fits = [&](ValueId id) {
    const Value& value = graph[id];
    return value.dtype != DType::f32 || !value.constant ||
           fit_halves(value.constant->elements<float>());
  };
  return is_one_of(node.op, {Reshape, ExpandDims, Squeeze, Transpose, Concat, Pack, Split, SplitV,
                             Slice, StridedSlice, Pad, MirrorPad, Tile, DepthToSpace, SpaceToDepth,
                             ResizeNearestNeighbor, MergeAxes}) &&
         std::ranges::all_of(node.inputs, fits);
}

// Whether it has a float16 form, for where it lies between two float16 layers.
bool can_join_halves(const Graph& graph, const Node& node) {
  return node.type == DType::f32 && (is_half_pool(graph, node) || is_mean_of_image(graph, node) ||
                                     tiles_patches(graph, node) || only_moves_floats(graph, node) ||
                                     !as_affine_steps(graph, node).empty());
}

// For each node, whether it computes in float16. What comes before the first layer or after the
// last stays float32, as it may hold pixels, masks or coordinates.
std::vector<bool> choose_half_nodes(const Graph& graph, std::span<const Node> nodes,
                                    const std::set<std::string>& layers) {
  const auto any_in = [](const std::vector<ValueId>& ids, const std::unordered_set<ValueId>& set) {
    return std::ranges::any_of(ids, [&](ValueId id) { return set.contains(id); });
  };
  std::vector<bool> is_layer(nodes.size());
  std::vector<bool> is_half(nodes.size());
  std::unordered_set<ValueId> wanted;
  for (size_t i = nodes.size(); i-- > 0;) {
    is_layer[i] = is_half_layer(graph, nodes[i], layers);
    is_half[i] =
        is_layer[i] || (any_in(nodes[i].outputs, wanted) && can_join_halves(graph, nodes[i]));
    if (is_half[i]) wanted.insert(nodes[i].inputs.begin(), nodes[i].inputs.end());
  }
  std::unordered_set<ValueId> given;
  for (size_t i = 0; i < nodes.size(); ++i) {
    is_half[i] = is_layer[i] || (is_half[i] && any_in(nodes[i].inputs, given));
    if (is_half[i]) given.insert(nodes[i].outputs.begin(), nodes[i].outputs.end());
  }
  return is_half;
}

// Copies nodes into a new block. Each of their values has a float32 form there, a float16 one, or
// both, and is converted when the other is first needed.
class BlockWriter {
 public:
  explicit BlockWriter(Graph& graph) : graph_(graph) {}

  void copy(const Node& node) {
    origin_ = node.origin;
    Node copied = node;
    for (ValueId& id : copied.inputs) {
      const bool needs_no_numbers =
          is_one_of(node.op, {Op::Shape, Op::Size, Op::Rank}) && halves_.contains(id);
      if (needs_no_numbers && copied.type == DType::f32) copied.type = DType::f16;
      id = needs_no_numbers ? halves_.at(id) : as_given(id);
    }
    for (ValueId& id : copied.outputs) {
      const ValueId own = graph_.add_value(graph_[id].dtype, graph_[id].shape);
      id = as_given_[id] = own;
    }
    builder().append(std::move(copied));
  }

  void copy_as_halves(const Node& node) {
    origin_ = node.origin;
    if (only_moves_floats(graph_, node)) return move_halves(node);
    const ValueId result = emit_halves(node);
    halves_[node.outputs[0]] = result;
  }

  Block finish(const std::vector<ValueId>& results) {
    for (const ValueId id : results) block_.results.push_back(as_given(id));
    return std::move(block_);
  }

 private:
  GraphBuilder builder() { return {graph_, block_.nodes, origin_}; }

  // In the type that the model gives it.
  ValueId as_given(ValueId id) {
    if (const auto found = as_given_.find(id); found != as_given_.end()) return found->second;
    if (!halves_.contains(id)) return id;
    return as_given_[id] = builder().emit_as(DType::f32, Op::FromHalf, {halves_.at(id)});
  }

  ValueId as_halves(ValueId id) {
    if (const auto found = halves_.find(id); found != halves_.end()) return found->second;
    // A value from outside the block stays exact for the float32 steps.
    as_given_.try_emplace(id, id);
    const std::optional<Array>& constant = graph_[id].constant;
    const ValueId halves = constant ? graph_.add_constant(to_halves(*constant))
                                    : builder().emit_as(DType::f16, Op::ToHalf, {as_given(id)});
    graph_[halves].is_packed = graph_[id].is_packed;
    return halves_[id] = halves;
  }

  ValueId filled(const Shape& shape, float number) {
    const std::vector<rt::f16> elements(shape.count(), rt::to_f16(number));
    return graph_.add_constant(Array::of(DType::f16, shape, elements));
  }

  void move_halves(const Node& node) {
    std::vector<ValueId> inputs = node.inputs;
    for (ValueId& id : inputs) id = graph_[id].dtype == DType::f32 ? as_halves(id) : as_given(id);
    const std::vector<ValueId> outputs = builder().emit_node(
        node.op, DType::f16, inputs, std::vector(node.outputs.size(), DType::f16), node.params);
    for (size_t i = 0; i < outputs.size(); ++i) halves_[node.outputs[i]] = outputs[i];
  }

  ValueId emit_halves(const Node& node) {
    if (const std::vector<AffineStep> steps = as_affine_steps(graph_, node); !steps.empty())
      return emit_affine(steps, graph_[node.outputs[0]].shape->back());
    const ValueId x = as_halves(node.inputs[0]);
    switch (node.op) {
      case Op::MaxPool:
        return builder().emit(Op::HalfMaxPool, {x}, node.params);
      case Op::AvgPool:
        return builder().emit(Op::HalfAvgPool, {x}, node.params);
      case Op::Mean:
        return builder().emit(Op::HalfMean, {x}, node.params);
      case Op::SumPatches:
        return emit_tiled_patches(node, x);
      default:
        return emit_layer(node);
    }
  }

  ValueId emit_layer(const Node& node) {
    std::vector<ValueId> inputs = node.inputs;
    for (ValueId& id : inputs) id = as_halves(id);
    if (inputs.size() == 2) {
      inputs.push_back(filled({(*graph_[inputs[1]].shape)[0], 1, rt::kPanel}, 0));
      graph_[inputs.back()].is_packed = true;
    }
    return builder().emit(half_op_of_layer(node), inputs, node.params);
  }

  ValueId emit_affine(const std::vector<AffineStep>& steps, Dim channels) {
    std::vector<ValueId> results;
    const auto operand = [&](const AffineOperand& given) {
      if (given.kind == AffineOperand::Kind::number) return filled({channels}, given.number);
      return given.kind == AffineOperand::Kind::step ? results[given.index]
                                                     : as_halves(given.index);
    };
    for (const AffineStep& step : steps) {
      const std::vector<ValueId> inputs = {operand(step.x), operand(step.scale),
                                           operand(step.offset)};
      results.push_back(builder().emit(Op::HalfAffine, inputs, step.params));
    }
    return results.back();
  }

  ValueId emit_tiled_patches(const Node& node, ValueId patches) {
    const auto params = node.params.as<rt::ConvParams>();
    const Dim channels = params.packed.k;
    const ValueId image = builder().emit(Op::DepthToSpace, {patches},
                                         rt::DepthShuffleParams{params.window.axes[0].size, 0});
    std::vector<float> bias(channels);
    if (node.inputs.size() > 2) {
      std::copy_n(graph_[node.inputs[2]].constant->elements<float>().begin(), channels,
                  bias.begin());
    }
    const ValueId ones = filled({channels}, 1);
    const ValueId offset = graph_.add_constant(to_halves(Array::of(DType::f32, {channels}, bias)));
    return builder().emit(Op::HalfAffine, {image, ones, offset},
                          rt::HalfAffineParams{params.clamp, params.activation});
  }

  Graph& graph_;
  Block block_;
  Origin origin_;
  std::unordered_map<ValueId, ValueId> as_given_;
  std::unordered_map<ValueId, ValueId> halves_;
};

}  // namespace

bool is_half_layer(const Graph& graph, const Node& node, const std::set<std::string>& layers) {
  const bool is_packed =
      multiplies_matrices(node) || is_depthwise_layer(node) ||
      is_one_of(node.op, {Op::PackedConv, Op::GroupedConv, Op::WinogradConv, Op::NarrowConv});
  return is_packed && layers.contains(node.origin.name) && graph[node.inputs[1]].constant &&
         (node.inputs.size() == 2 || graph[node.inputs[2]].constant);
}

Block write_half_block(Graph& graph, std::span<const Node> nodes,
                       const std::vector<ValueId>& results, const std::set<std::string>& layers) {
  const std::vector<bool> is_half = choose_half_nodes(graph, nodes, layers);
  BlockWriter writer(graph);
  for (size_t i = 0; i < nodes.size(); ++i) {
    is_half[i] ? writer.copy_as_halves(nodes[i]) : writer.copy(nodes[i]);
  }
  return writer.finish(results);
}

Block write_float_block(Graph& graph, std::span<const Node> nodes,
                        const std::vector<ValueId>& results) {
  return write_half_block(graph, nodes, results, {});
}

}  // namespace forge::compiler
