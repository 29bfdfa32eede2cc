// The importer wraps each channels-first op in two Transposes. This pushes the second one down
// through the ops that follow, by running those on channels-last data too, until it meets the next
// op's first Transpose and the two cancel. Transposes that nothing reads any more are pruned.
#include <algorithm>
#include <utility>

#include "compiler/analysis/elementwise.h"
#include "compiler/fusion/fuse.h"
#include "graph/permutation.h"
#include "runtime/params/array_params.h"
#include "runtime/params/reduction_params.h"

namespace forge::compiler {
namespace {

// For each channels-first value that has one, its channels-last twin.
using Twins = std::unordered_map<ValueId, ValueId>;

// Moves one node to the channels-last side, if it can.
class Mover {
 public:
  Mover(Rewriter& graph, const Node& node, Twins& twins, int rank)
      : graph_(graph),
        node_(node),
        twins_(twins),
        out_(graph.builder_at(node, node)),
        inputs_(node.inputs),
        rank_(rank),
        to_front_(channels_to_front(rank)) {}

  void move() {
    if (has_trait(node_.op, rt::kElementwise)) {
      if (take_operands(inputs_.size())) finish();
    } else if (node_.op == Op::Concat) {
      if (move_axes(inputs_.size() - 1) && take_operands(inputs_.size() - 1)) finish();
    } else if (twins_.contains(inputs_[0])) {
      inputs_[0] = twins_.at(inputs_[0]);
      move_by_first_input();
    }
  }

 private:
  void move_by_first_input() {
    if (node_.op == Op::Transpose) {
      merge_transposes();
    } else if (node_.op == Op::Shape) {
      const ValueId sizes = out_.emit_as(graph_[node_.outputs[0]].dtype, Op::Shape, inputs_);
      const ValueId axis = out_.scalar(DType::i32, 0);
      graph_.replace(node_, {out_.emit(Op::Gather, {sizes, out_.ints(to_front_), axis})});
    } else if (is_one_of(node_.op, {Op::Split, Op::SplitV})) {
      if (move_axes(inputs_.size() - 1)) finish();
    } else if (is_one_of(node_.op, {Op::Pad, Op::MirrorPad, Op::Tile})) {
      if (reorder(1)) finish();
    } else if (node_.op == Op::Slice) {
      if (reorder(1) && reorder(2)) finish();
    } else if (is_one_of(node_.op, {Op::Sum, Op::Mean, Op::Max, Op::Min})) {
      const bool keeps = node_.params.as<rt::ReduceParams>().keep_dims != 0;
      if ((keeps || names_only_middle_axes(rank_)) && move_axes(1)) finish();
    } else if (node_.op == Op::Squeeze) {
      if (names_only_middle_axes(rank_) && move_axes(1)) finish();
    } else if (node_.op == Op::ExpandDims) {
      to_front_ = channels_to_front(++rank_);
      if (names_only_middle_axes(rank_) && move_axes(1)) finish();
    } else if (is_one_of(node_.op, {Op::DepthToSpace, Op::SpaceToDepth})) {
      auto params = node_.params.as<rt::DepthShuffleParams>();
      if (std::exchange(params.channels_first, 0) != 0) finish(params);
    }
  }

  // Operands without a twin are transposed, unless that makes more work than it saves.
  bool take_operands(size_t count) {
    int gain = 0;
    for (const ValueId id : std::span(inputs_).first(count)) {
      const Value& value = graph_[id];
      if (!value.shape || value.shape->rank > rank_) return false;
      const auto is_long = [](Dim size) { return size != 1; };
      if (twin_of(id)) {
        ++gain;
      } else if (!value.is_fixed() && std::ranges::count_if(*value.shape, is_long) > 1) {
        --gain;
      }
    }
    if (gain < 0) return false;
    for (ValueId& id : std::span(inputs_).first(count)) id = channels_last(id);
    return true;
  }

  std::optional<ValueId> twin_of(ValueId id) const {
    if (graph_.rank(id) != rank_ || !twins_.contains(id)) return std::nullopt;
    return twins_.at(id);
  }

  ValueId channels_last(ValueId id) {
    if (const std::optional<ValueId> twin = twin_of(id)) return *twin;
    if (graph_.rank(id) == 0) return id;
    for (int missing = rank_ - graph_.rank(id); missing > 0; --missing) {
      id = out_.emit(Op::ExpandDims, {id, out_.scalar(DType::i32, 0)});
    }
    return out_.transpose(id, inverse(to_front_));
  }

  // None unless the input is a constant of valid axes.
  std::optional<std::vector<int64_t>> axes_in(size_t input, int rank) const {
    const std::optional<Array>& constant = graph_[node_.inputs[input]].constant;
    if (!constant) return std::nullopt;
    std::vector<int64_t> axes = constant->integers();
    for (int64_t& axis : axes) {
      if (axis < -rank || axis >= rank) return std::nullopt;
      if (axis < 0) axis += rank;
    }
    return axes;
  }

  bool names_only_middle_axes(int rank) const {
    const auto axes = axes_in(1, rank);
    return axes && std::ranges::all_of(*axes, [](int64_t axis) { return axis >= 2; });
  }

  bool move_axes(size_t input) {
    auto axes = axes_in(input, rank_);
    if (!axes) return false;
    for (int64_t& axis : *axes) axis = to_front_[axis];
    inputs_[input] = out_.constant(Array::ints(*axes).reshaped(*graph_[inputs_[input]].shape));
    return true;
  }

  // For an input with an entry for each axis.
  bool reorder(size_t input) {
    const std::optional<Shape>& shape = graph_[inputs_[input]].shape;
    if (!shape || shape->rank == 0 || (*shape)[0] != rank_) return false;
    inputs_[input] = out_.emit(
        Op::Gather, {inputs_[input], out_.ints(inverse(to_front_)), out_.scalar(DType::i32, 0)});
    return true;
  }

  void merge_transposes() {
    if (!move_axes(1)) return;
    const bool cancels =
        out_.graph()[inputs_[1]].constant->integers() == identity_permutation(rank_);
    graph_.replace(node_, {cancels ? inputs_[0] : out_.emit(Op::Transpose, inputs_)});
  }

  void finish() { finish(node_.params); }

  void finish(const Params& params) {
    std::vector<DType> types;
    types.reserve(node_.outputs.size());
    for (const ValueId output : node_.outputs) types.push_back(graph_[output].dtype);
    std::vector<ValueId> results = out_.emit_node(node_.op, node_.type, inputs_, types, params);
    for (size_t i = 0; i < results.size(); ++i) {
      // A batch of vectors is the same either way.
      const int rank = graph_.rank(node_.outputs[i]);
      if (rank < 3) continue;
      twins_[node_.outputs[i]] = results[i];
      results[i] = out_.transpose(results[i], channels_to_front(rank));
    }
    graph_.replace(node_, results);
  }

  Rewriter& graph_;
  const Node& node_;
  Twins& twins_;
  GraphBuilder out_;
  std::vector<ValueId> inputs_;
  int rank_;
  Permutation to_front_;
};

void sink_transposes(Rewriter& graph, const Node& node, Twins& twins) {
  const auto has_shape = [&](ValueId id) { return graph[id].shape.has_value(); };
  if (node.outputs.empty() || !std::ranges::all_of(node.outputs, has_shape)) return;
  const auto twinned =
      std::ranges::find_if(node.inputs, [&](ValueId id) { return twins.contains(id); });
  if (twinned != node.inputs.end()) {
    Mover(graph, node, twins, graph.rank(*twinned)).move();
    return;
  }
  const int rank = graph.rank(node.outputs[0]);
  if (node.op != Op::Transpose || rank < 3) return;
  const std::optional<Array>& permutation = graph[node.inputs[1]].constant;
  if (permutation && permutation->integers() == channels_to_front(rank)) {
    twins[node.outputs[0]] = node.inputs[0];
  }
}

}  // namespace

Rewriter::Rule transpose_sinker() {
  return [twins = Twins()](Rewriter& graph, const Node& node) mutable {
    sink_transposes(graph, node, twins);
  };
}

void lower_channels_first_bias(Rewriter& graph, const Node& node) {
  if (node.op != Op::BiasAddChannelsFirst || graph.rank(node.outputs[0]) < 2) return;
  std::vector<int64_t> dims(graph.rank(node.outputs[0]) - 1, 1);
  dims[0] = -1;
  GraphBuilder out = graph.builder_at(node, node);
  graph.replace(node, {out.emit(Op::Add, {node.inputs[0], out.reshape(node.inputs[1], dims)})});
}

}  // namespace forge::compiler
