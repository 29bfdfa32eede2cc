#include "compiler/fusion/counted_loop.h"

#include <algorithm>
#include <ranges>

#include "compiler/analysis/elementwise.h"
#include "graph/kernel_registry.h"
#include "runtime/params/array_params.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

// The walks below are recursive.
constexpr size_t kMaxLoopNodes = 512;

bool is_int32(const Value& value, int32_t number) {
  return value.dtype == DType::i32 && value.constant && value.constant->shape().rank == 0 &&
         value.constant->number(0) == number;
}

bool is_pure(const Node& node) {
  const rt::Kernel* kernel = kernel_of(node);
  return kernel != nullptr && (kernel->traits & rt::kEffect) == 0;
}

}  // namespace

CountedLoop::CountedLoop(const Rewriter& graph, const Node& loop, GraphBuilder& out)
    : graph_(graph), out_(out) {
  for (const Block& block : loop.blocks) {
    if (block.nodes.size() > kMaxLoopNodes || !std::ranges::all_of(block.nodes, is_pure)) return;
    for (const ValueId param : block.params) fixed_[param] = std::nullopt;
    for (const Node& node : block.nodes) {
      for (const ValueId output : node.outputs) producers_[output] = &node;
    }
  }
  find_counters(loop);
  trip_count_ = trip_count_of(loop.blocks[0].results[0]);
}

const Node* CountedLoop::producer(ValueId id) const {
  const auto found = producers_.find(id);
  return found != producers_.end() ? found->second : nullptr;
}

void CountedLoop::find_counters(const Node& loop) {
  const Block& body = loop.blocks[1];
  for (size_t i = 0; i < loop.inputs.size(); ++i) {
    const Node* next = producer(body.results[i]);
    if (is_int32(graph_[loop.inputs[i]], 0) && next != nullptr && next->op == Op::Add &&
        next->inputs[0] == body.params[i] && is_int32(graph_[next->inputs[1]], 1)) {
      counters_.insert({loop.blocks[0].params[i], body.params[i]});
    }
  }
}

std::optional<ValueId> CountedLoop::trip_count_of(ValueId condition) {
  std::optional<ValueId> trip_count;
  std::unordered_set<ValueId> seen;
  for (std::vector<ValueId> terms = {condition}; !terms.empty();) {
    const ValueId term = terms.back();
    terms.pop_back();
    if (!seen.insert(term).second) continue;
    const Node* node = producer(term);
    if (node == nullptr || graph_.rank(term) != 0) return std::nullopt;
    if (node->op == Op::LogicalAnd) {
      terms.insert(terms.end(), node->inputs.rbegin(), node->inputs.rend());
      continue;
    }
    if (node->op != Op::Less || !is_counter(node->inputs[0])) return std::nullopt;
    const std::optional<ValueId> limit = fixed(node->inputs[1]);
    if (!limit) return std::nullopt;
    trip_count =
        !trip_count || trip_count == limit ? *limit : out_.emit(Op::Minimum, {*trip_count, *limit});
  }
  return trip_count;
}

std::optional<ValueId> CountedLoop::fixed(ValueId id) {
  if (const auto found = fixed_.find(id); found != fixed_.end()) return found->second;
  const Node* node = producer(id);
  if (node == nullptr) return id;
  Node copy = *node;
  for (ValueId& input : copy.inputs) {
    const std::optional<ValueId> outside = fixed(input);
    if (!outside) return fixed_[id] = std::nullopt;
    input = *outside;
  }
  for (ValueId& output : copy.outputs) {
    const ValueId outside = out_.graph().add_value(graph_[output].dtype);
    fixed_[output] = outside;
    output = outside;
  }
  out_.append(std::move(copy));
  return fixed_[id];
}

std::optional<ValueId> CountedLoop::sequence(ValueId id) {
  if (const auto found = sequences_.find(id); found != sequences_.end()) return found->second;
  std::optional<ValueId> result;
  const Node* node = producer(id);
  if (is_counter(id)) {
    const ValueId zero = out_.scalar(DType::i32, 0);
    const ValueId limit = out_.emit(Op::Maximum, {*trip_count_, zero});
    result = out_.emit(Op::Range, {zero, limit, out_.scalar(DType::i32, 1)});
  } else if (node != nullptr && graph_.rank(id) >= 0 && graph_.rank(id) <= 2 && !fixed(id)) {
    result = sequence_from(*node);
  }
  return sequences_[id] = result;
}

// A ListGet may check, and so tell, sizes that the list's tensor leaves free.
ValueId CountedLoop::rows_like(ValueId tensor, ValueId item) {
  const std::optional<Shape>& known = graph_[tensor].shape;
  const Shape& row = *graph_[item].shape;
  if (known && std::ranges::equal(*known | std::views::drop(1), row)) return tensor;
  std::vector<int64_t> sizes = {-1};
  for (const Dim size : row) sizes.push_back(rt::is_known(size) ? size : -1);
  return out_.emit(Op::EnsureShape, {tensor, out_.ints(sizes)});
}

std::optional<ValueId> CountedLoop::sequence_from(const Node& node) {
  if (node.op == Op::ListGet) {
    const Node* list = graph_.producer(node.inputs[0], Op::ListFromTensor);
    if (list == nullptr || !is_counter(node.inputs[1]) ||
        graph_[list->inputs[0]].dtype != graph_[node.outputs[0]].dtype) {
      return std::nullopt;
    }
    return out_.emit(Op::FitRows, {rows_like(list->inputs[0], node.outputs[0]), *trip_count_},
                     rt::FitRowsParams{rt::FitRowsParams::Mode::cut});
  }
  if (node.op == Op::Gather) {
    const std::optional<ValueId> rows = fixed(node.inputs[0]);
    const std::optional<Array>& axis = graph_[node.inputs[2]].constant;
    if (!rows || !is_counter(node.inputs[1]) || !axis ||
        axis->integers() != std::vector<int64_t>{0}) {
      return std::nullopt;
    }
    return out_.emit(Op::FitRows, {*rows, *trip_count_},
                     rt::FitRowsParams{rt::FitRowsParams::Mode::cut});
  }
  if (node.op == Op::MatMul) {
    auto params = node.params.as<rt::MatMulParams>();
    const std::optional<ValueId> rows = sequence(node.inputs[0]);
    const std::optional<ValueId> weights = fixed(node.inputs[1]);
    if (!rows || !weights) return std::nullopt;
    params.batched = 1;
    return out_.emit(Op::MatMul, {*rows, *weights}, params);
  }
  return has_trait(node.op, rt::kElementwise) ? elementwise_sequence(node) : std::nullopt;
}

std::optional<ValueId> CountedLoop::elementwise_sequence(const Node& node) {
  const ValueId output = node.outputs[0];
  std::vector<ValueId> inputs;
  for (const ValueId input : node.inputs) {
    if (const std::optional<ValueId> same = fixed(input)) {
      // Its bounds do not broadcast.
      if (node.op == Op::ClipByValue && graph_.rank(input) != 0) return std::nullopt;
      inputs.push_back(*same);
      continue;
    }
    std::optional<ValueId> varying = sequence(input);
    if (!varying || (node.op == Op::ClipByValue && !inputs.empty())) return std::nullopt;
    for (int rank = graph_.rank(input); rank < graph_.rank(output); ++rank) {
      varying = out_.emit(Op::ExpandDims, {*varying, out_.scalar(DType::i32, 1)});
    }
    inputs.push_back(*varying);
  }
  return out_.emit_node(node.op, node.type, inputs, {graph_[output].dtype}, node.params)[0];
}

}  // namespace forge::compiler
