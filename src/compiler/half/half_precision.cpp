#include "compiler/half/half_precision.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "compiler/half/half_writer.h"
#include "compiler/lowering/compress_weights.h"
#include "compiler/passes.h"
#include "graph/builder.h"
#include "graph/custom_op.h"
#include "runtime/half.h"

namespace forge::compiler {
namespace {

// Splits each block into stretches that can safely run a second time, and gives a Case to each
// stretch with a float16 layer.
class HalfSplitter {
 public:
  HalfSplitter(Graph& graph, const std::vector<std::string>& layers, Fallback fallback)
      : graph_(graph), layers_(layers.begin(), layers.end()), fallback_(fallback) {}

  void run() {
    uses_ = count_uses(graph_);
    for_each_block(graph_.main, [&](Block& block) {
      std::vector<Node> done;
      std::vector<Node> stretch;
      for (Node& node : block.nodes) {
        if (is_barrier(node)) {
          finish(std::exchange(stretch, {}), done);
          done.push_back(std::move(node));
        } else if (std::ranges::all_of(node.inputs, [&](ValueId id) { return is_fixed(id); })) {
          // It stays outside, to be done once for both blocks.
          fixed_.insert(node.outputs.begin(), node.outputs.end());
          done.push_back(std::move(node));
        } else {
          stretch.push_back(std::move(node));
        }
      }
      finish(std::move(stretch), done);
      block.nodes = std::move(done);
    });
  }

 private:
  // A check that fails in float16 is made again in float32, so it need not end a stretch.
  bool is_barrier(const Node& node) const {
    const auto is_list = [&](ValueId id) { return graph_[id].dtype == DType::list; };
    const bool only_checks = is_one_of(node.op, {Op::Assert, Op::CheckFinite});
    return (has_trait(node.op, rt::kEffect) && !only_checks) || is_custom(node) ||
           std::ranges::any_of(node.inputs, is_list) || std::ranges::any_of(node.outputs, is_list);
  }

  bool is_fixed(ValueId id) const { return graph_[id].is_fixed() || fixed_.contains(id); }

  // Those of the nodes' outputs that something else uses.
  std::vector<ValueId> results_of(const std::vector<Node>& nodes) const {
    std::unordered_map<ValueId, int> inner_uses;
    for (const Node& node : nodes) {
      for (const ValueId id : node.inputs) ++inner_uses[id];
    }
    std::vector<ValueId> results;
    for (const Node& node : nodes) {
      for (const ValueId id : node.outputs) {
        if (uses_[id] > inner_uses[id]) results.push_back(id);
      }
    }
    return results;
  }

  // So that both blocks have the same weights, which are then stored once.
  ValueId rounded(ValueId weights) {
    const auto [entry, is_new] = rounded_.try_emplace(weights);
    if (!is_new) return entry->second;
    const Array& exact = *graph_[weights].constant;
    std::vector<float> floats(exact.count());
    std::ranges::transform(exact.elements<float>(), floats.begin(),
                           [](float weight) { return rt::to_float(rt::to_f16(weight)); });
    entry->second = graph_.add_constant(Array::of(DType::f32, exact.shape(), floats));
    graph_[entry->second].is_packed = true;
    return entry->second;
  }

  void finish(std::vector<Node> stretch, std::vector<Node>& done) {
    const auto is_layer = [&](const Node& node) { return is_half_layer(graph_, node, layers_); };
    if (std::ranges::none_of(stretch, is_layer)) {
      std::ranges::move(stretch, std::back_inserter(done));
      return;
    }
    GraphBuilder out(graph_, done, {"fp16", "Case"});
    Node choice;
    choice.op = Op::Case;
    choice.type = DType::f16;
    choice.inputs = out.emit_node(Op::HalfBranch, DType::i32, {}, {DType::i32});
    choice.outputs = results_of(stretch);
    choice.blocks.push_back(write_half_block(graph_, stretch, choice.outputs, layers_));
    if (fallback_ == Fallback::none) {
      choice.inputs = {out.scalar(DType::i32, 0)};  // so simplify() inlines the block
    } else {
      for (Node& node : stretch) {
        if (is_layer(node)) node.inputs[1] = rounded(node.inputs[1]);
      }
      choice.blocks.push_back(write_float_block(graph_, stretch, choice.outputs));
      // See rt::PlannedBlock.
      for (Block& block : choice.blocks) block.params = {graph_.add_value(DType::u8, Shape{0})};
    }
    out.append(std::move(choice));
  }

  Graph& graph_;
  std::set<std::string> layers_;
  Fallback fallback_;
  std::vector<int> uses_;
  std::unordered_set<ValueId> fixed_;
  std::unordered_map<ValueId, ValueId> rounded_;
};

}  // namespace

void compute_in_halves(Graph& graph, Goal goal, const std::vector<std::string>& layers,
                       Fallback fallback) {
  if (layers.empty()) return;
  pack(graph, {.goal = goal});
  simplify(graph);
  check(graph);
  HalfSplitter(graph, layers, fallback).run();
  simplify(graph);
}

// ProgramWriter then stores the two forms as one.
void share_half_weights(Graph& graph) {
  std::unordered_set<std::string_view> halves;
  for (const Value& value : graph.values) {
    if (value.dtype == DType::f16 && value.is_packed && value.constant) {
      halves.insert(value.constant->bytes());
    }
  }
  if (halves.empty()) return;
  std::vector<StoredWeights> plan = find_weights(graph);
  std::erase_if(plan, [&](const StoredWeights& stored) {
    return !halves.contains(to_halves(*graph[stored.value].constant).bytes());
  });
  for (StoredWeights& stored : plan) stored.format = Weights::f16;
  compress_weights(graph, plan);
}

}  // namespace forge::compiler
