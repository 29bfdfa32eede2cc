// Finds the caches of a decoder: tensors that come from the run before, grow by a Concat, and go on
// to the next run.
#include <algorithm>
#include <map>
#include <set>

#include "compiler/fusion/fuse.h"
#include "compiler/fusion/transposed.h"
#include "compiler/passes.h"
#include "runtime/params/variable_params.h"

namespace forge::compiler {
namespace {

// Tokens and masks grow too, but are too small to matter.
constexpr int kMinCacheRank = 3;

bool passes_cache_on(const Node& node) {
  return is_one_of(node.op, {Op::EnsureShape, Op::Transpose, Op::CastTo_f32, Op::CastTo_f16});
}

size_t variable_of(const Node& node) {
  return node.params.as<rt::VariableParams>().index;
}

// The same sizes, from before a Transpose in that order.
ValueId emit_transposed_shape(GraphBuilder& out, const Node& shape, const Transposed& source) {
  const ValueId sizes = out.emit_as(out.dtype(shape.outputs[0]), Op::Shape, {source.value});
  return out.emit(Op::Gather, {sizes, out.ints(source.order), out.scalar(DType::i32, 0)});
}

class CacheFinder {
 public:
  explicit CacheFinder(const Graph& graph) : graph_(graph) {
    for_each_block(graph.main, [&](const Block& block) {
      for (const Node& node : block.nodes) {
        for (const ValueId output : node.outputs) producers_[output] = &node;
        if (reads_variable(node)) ++accesses_[variable_of(node)];
        if (node.op == Op::AssignVariable) ++accesses_[variable_of(node)];
      }
    });
    for (const ValueId result : graph.main.results) trace_back(result);
    for (const Node& node : graph.main.nodes) {
      if (node.op == Op::AssignVariable) trace_back(node.inputs[0]);
    }
  }

  // By the output of its Concat, the axis along which each cache grows.
  const std::map<ValueId, int>& axes() const { return axes_; }

  // Of an AssignVariable whose variable serves one cache alone, that cache's Concat.
  const Node* concat_of_state(const Node& assign) const {
    const Node* concat = producer(assign.inputs[0]);
    if (concat != nullptr && concat->op == Op::EnsureShape) concat = producer(concat->inputs[0]);
    if (concat == nullptr || !axes_.contains(concat->outputs[0])) return nullptr;
    const Node* read = producer(concat->inputs[0]);
    const ValueId first = graph_.variables[variable_of(assign)];
    const bool is_private = read != nullptr && read->op == Op::ReadVariable &&
                            variable_of(*read) == variable_of(assign) &&
                            accesses_.at(variable_of(assign)) == 2 &&
                            !graph_.shared_variables.contains(first);
    return is_private && graph_[first].constant->count() == 0 ? concat : nullptr;
  }

 private:
  const Node* producer(ValueId id) const {
    return producers_.contains(id) ? producers_.at(id) : nullptr;
  }

  ValueId before_views(ValueId id) const {
    while (producer(id) != nullptr && passes_cache_on(*producer(id))) id = producer(id)->inputs[0];
    return id;
  }

  void trace_back(ValueId id) {
    id = before_views(id);
    const Node* node = producer(id);
    if (node == nullptr || !visited_.insert(id).second) return;
    if (node->op == Op::Case) {
      const auto place = std::ranges::find(node->outputs, id) - node->outputs.begin();
      for (const Block& branch : node->blocks) trace_back(branch.results[place]);
    } else if (const std::optional<int> axis = growing_axis(*node)) {
      axes_[id] = *axis;
    }
  }

  std::optional<int> growing_axis(const Node& node) const {
    if (node.op != Op::Concat || node.inputs.size() != 3 || node.type == DType::string) {
      return std::nullopt;
    }
    const std::optional<Shape>& past = graph_[node.inputs[0]].shape;
    const std::optional<Array>& given = graph_[node.inputs[2]].constant;
    if (!past || past->rank < kMinCacheRank || !given || given->count() != 1) return std::nullopt;
    const int axis = (static_cast<int>(given->number(0)) + past->rank) % past->rank;
    const ValueId source = before_views(node.inputs[0]);
    const bool is_carried = producer(source) != nullptr
                                ? producer(source)->op == Op::ReadVariable
                                : std::ranges::count(graph_.main.params, source) > 0;
    return is_carried && !rt::is_known((*past)[axis]) ? std::optional(axis) : std::nullopt;
  }

  const Graph& graph_;
  std::map<ValueId, const Node*> producers_;
  std::map<size_t, int> accesses_;  // by variable
  std::set<ValueId> visited_;
  std::map<ValueId, int> axes_;
};

// The layout of a state is the session's own. With its tokens first it can grow in place, and
// attention reads it through strides.
class CacheRewriter {
 public:
  explicit CacheRewriter(Graph& graph) : graph_(graph) {
    const CacheFinder finder(graph);
    axes_ = finder.axes();
    for (const Node& node : graph.main.nodes) {
      const Node* concat = node.op == Op::AssignVariable ? finder.concat_of_state(node) : nullptr;
      if (concat == nullptr) continue;
      Permutation order = identity_permutation(graph[concat->inputs[0]].shape->rank);
      const auto axis = order.begin() + axes_.at(concat->outputs[0]);
      std::rotate(order.begin(), axis, axis + 1);
      const ValueId first = graph.variables[variable_of(node)];
      if (graph[first].shape->rank != std::ssize(order)) continue;
      states_[variable_of(node)] = {concat->outputs[0], order};
      state_orders_[concat->outputs[0]] = order;
    }
  }

  // True if there is any cache.
  bool run() {
    if (axes_.empty()) return false;
    for_each_block(graph_.main, [&](Block& block) {
      std::vector<Node> nodes;
      for (Node& node : block.nodes) {
        GraphBuilder out(graph_, nodes, node.origin);
        if (!rewrite(out, node)) nodes.push_back(std::move(node));
      }
      block.nodes = std::move(nodes);
    });
    return true;
  }

 private:
  // False if the node stays in its block.
  bool rewrite(GraphBuilder& out, Node& node) {
    const bool is_access = node.op == Op::ReadVariable || node.op == Op::AssignVariable;
    if (is_access && states_.contains(variable_of(node))) {
      const Transposed& state = states_.at(variable_of(node));
      if (node.op == Op::ReadVariable) return read_state(out, node, state.order);
      node.inputs[0] = stored_.at(state.value).value;
    } else if (node.op == Op::Concat && state_orders_.contains(node.outputs[0])) {
      const Permutation& order = state_orders_.at(node.outputs[0]);
      const ValueId rows = emit_transposed(out, {node.inputs[1], order});
      const ValueId longer = out.emit(Op::AppendToCache, {stored_.at(node.inputs[0]).value, rows});
      return define(out, node.outputs[0], {longer, inverse(order)});
    } else if (node.op == Op::Concat && axes_.contains(node.outputs[0])) {
      node.op = Op::GrowCache;
    } else if (node.op == Op::Shape && stored_.contains(node.inputs[0])) {
      emit_transposed_shape(out, node, stored_.at(node.inputs[0]));
      out.nodes().back().outputs = node.outputs;
      return true;
    }
    return false;
  }

  bool read_state(GraphBuilder& out, const Node& read, const Permutation& order) {
    Value& first = graph_[graph_.variables[variable_of(read)]];
    Shape empty;
    Shape past;
    for (const int64_t axis : order) {
      empty.push((*first.shape)[static_cast<int>(axis)]);
      past.push((*graph_[read.outputs[0]].shape)[static_cast<int>(axis)]);
    }
    // Equal constants may be one value.
    graph_.variables[variable_of(read)] = graph_.add_constant(first.constant->reshaped(empty));
    const ValueId stored = out.emit_node(read.op, read.type, {}, {read.type}, read.params)[0];
    graph_[stored].shape = past;
    return define(out, read.outputs[0], {stored, inverse(order)});
  }

  bool define(GraphBuilder& out, ValueId id, const Transposed& source) {
    out.transpose(source.value, source.order);
    out.nodes().back().outputs = {id};
    stored_[id] = source;
    return true;
  }

  Graph& graph_;
  std::map<ValueId, int> axes_;
  // By variable: its Concat's output, and the order that puts the tokens first.
  std::map<size_t, Transposed> states_;
  std::map<ValueId, Permutation> state_orders_;  // the same, by that output
  std::map<ValueId, Transposed> stored_;         // what stands for a state, before and after
};

}  // namespace

void grow_caches(Graph& graph) {
  if (CacheRewriter(graph).run()) simplify(graph);
}

}  // namespace forge::compiler
