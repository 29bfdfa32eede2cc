#include "graph/shape_inference.h"

#include <algorithm>

#include "graph/kernel_registry.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge {
namespace {

// Each trial may give up as little as one size of one variable, and walks the loop's whole body.
constexpr int kMaxShapeTrials = 32;

// Enough for the paddings of any tensor, twice over.
constexpr Dim kMaxTracedElements = 4 * rt::kMaxRank;

bool is_short(const Value& value) {
  return rt::element_size(value.dtype) != 0 && value.shape && value.shape->is_known() &&
         value.shape->count() <= kMaxTracedElements;
}

bool may_hold_sizes(const Value& value) {
  return is_index(value.dtype) && is_short(value);
}

Array index_array(DType dtype, const Shape& shape, const std::vector<int64_t>& elements) {
  return dtype == DType::i64 ? Array::of(dtype, shape, elements)
                             : Array::ints(elements).reshaped(shape);
}

Shape free_shape(int rank) {
  Shape shape;
  while (shape.rank < rank) shape.push(rt::kFreeDim);
  return shape;
}

// Some inputs can have only one rank or shape, so the output has a shape even if they have none.
// State has none, as an assignment may change it.
std::optional<Shape> required_shape(const Graph& graph, const Node& node, size_t input) {
  if (node.op == Op::Conv && input == 0) {
    return free_shape(node.params.as<rt::ConvParams>().window.rank + 2);
  }
  if (node.op == Op::EnsureShape && input == 0) {
    const std::optional<Array>& sizes = graph[node.inputs[1]].constant;
    if (sizes && sizes->count() <= rt::kMaxRank)
      return free_shape(static_cast<int>(sizes->count()));
  }
  if (node.op == Op::RandomKeyCounter) return Shape{2};
  // The key and the counter.
  if (has_trait(node.op, rt::kSampler) && (input == 1 || input == 2)) return free_shape(1);
  return std::nullopt;
}

}  // namespace

std::optional<Shape> common_shape(std::optional<Shape> a, const std::optional<Shape>& b) {
  if (!a || !b || a->rank != b->rank) return std::nullopt;
  for (int axis = 0; axis < a->rank; ++axis) {
    if ((*a)[axis] != (*b)[axis]) (*a)[axis] = rt::kFreeDim;
  }
  return a;
}

Shape name_free_dims(Graph& graph, Shape shape) {
  Dim& last_name = graph.inferred.last_dim_name;
  for (int axis = 0; axis < shape.rank; ++axis) {
    // A constant such as INT32_MIN can pass for a name that was never given.
    if (shape[axis] == rt::kFreeDim || shape[axis] < last_name) shape[axis] = --last_name;
  }
  return shape;
}

const Array* known_elements(const Graph& graph, ValueId id) {
  if (graph[id].constant) return &*graph[id].constant;
  const auto found = graph.inferred.elements.find(id);
  if (found == graph.inferred.elements.end()) return nullptr;
  const Array& elements = found->second;
  const bool has_free_sizes =
      is_index(elements.dtype()) && !std::ranges::all_of(elements.integers(), rt::is_known);
  return has_free_sizes ? nullptr : &elements;
}

std::optional<std::string> ShapeInference::infer(const Node& node) {
  if (node.op == Op::While) {
    set_loop_shapes(node, invariant_shapes(node));
    for (const Block& block : node.blocks) infer_block(block);
    return std::nullopt;
  }
  if (node.op != Op::Case) return infer_kernel(node);
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    std::optional<Shape> shape = graph_[node.blocks[0].results[i]].shape;
    for (const Block& branch : node.blocks) {
      shape = common_shape(shape, graph_[branch.results[i]].shape);
    }
    assume(node.outputs[i], shape);
  }
  return std::nullopt;
}

void ShapeInference::infer_block(const Block& block) {
  for (const Node& node : block.nodes) {
    if (node.op == Op::Case) {
      for (const Block& branch : node.blocks) infer_block(branch);
    }
    infer(node);
  }
}

// Supposes that each variable keeps its first shape, and gives up whatever the body disproves.
std::vector<std::optional<Shape>> ShapeInference::invariant_shapes(const Node& loop) {
  const Block& body = loop.blocks[1];
  std::vector<std::optional<Shape>> shapes;
  shapes.reserve(loop.inputs.size());
  for (const ValueId input : loop.inputs) shapes.push_back(graph_[input].shape);
  std::vector<std::optional<Shape>> tried;
  for (int trials = 0; tried != shapes; ++trials) {
    if (trials == kMaxShapeTrials) return std::vector<std::optional<Shape>>(shapes.size());
    tried = shapes;
    for (size_t i = 0; i < shapes.size(); ++i) assume(body.params[i], shapes[i]);
    // An inner branch or loop keeps the shapes that it has, which rest on no supposition.
    for (const Node& node : body.nodes) {
      if (node.blocks.empty()) infer_kernel(node);
    }
    for (size_t i = 0; i < shapes.size(); ++i) {
      shapes[i] = common_shape(shapes[i], graph_[body.results[i]].shape);
    }
  }
  return shapes;
}

void ShapeInference::set_loop_shapes(const Node& loop,
                                     const std::vector<std::optional<Shape>>& shapes) {
  for (size_t i = 0; i < shapes.size(); ++i) {
    for (const ValueId id : {loop.blocks[0].params[i], loop.blocks[1].params[i], loop.outputs[i]}) {
      assume(id, shapes[i]);
    }
  }
}

void ShapeInference::assume(ValueId id, const std::optional<Shape>& shape) {
  graph_[id].shape = shape ? std::optional(name_free_dims(graph_, *shape)) : std::nullopt;
  graph_.inferred.elements.erase(id);
  graph_.inferred.item_shapes.erase(id);
}

std::optional<std::string> ShapeInference::infer_kernel(const Node& node) {
  for (const ValueId output : node.outputs) assume(output, std::nullopt);
  if (!can_apply_rule(node)) return std::nullopt;

  if (auto inputs = rule_inputs(node)) {
    const auto shapes = evaluator_.shapes(node, std::move(*inputs));
    if (!shapes) return evaluator_.error();
    for (size_t i = 0; i < shapes->size(); ++i) assume(node.outputs[i], (*shapes)[i]);
  }
  // Its rule needs the numbers, but not for the rank.
  if (node.op == Op::Range && !graph_[node.outputs[0]].shape) {
    assume(node.outputs[0], free_shape(1));
  }
  if (node.op == Op::ListFromTensor) {
    const std::optional<Shape>& rows = graph_[node.inputs[0]].shape;
    if (rows && rows->rank > 0) {
      graph_.inferred.item_shapes[node.outputs[0]].append(*rows, 1, rows->rank);
    }
  }
  if (is_one_of(node.op, {Op::ListGet, Op::ListStack, Op::ListGather})) infer_from_item_shape(node);
  infer_elements(node);
  return std::nullopt;
}

// A type with no kernel may yet be widened, and its shapes are the same. But a rule that reads
// elements knows only the types that have kernels.
bool ShapeInference::can_apply_rule(const Node& node) const {
  if (node.op == Op::unsupported) return false;
  if (const rt::Kernel* kernel = kernel_of(node))
    return fits_signature(graph_, node, kernel->types);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const bool is_read = shape_rule_reads(node.op, i, node.inputs.size());
    if (is_read && !is_index(graph_[node.inputs[i]].dtype)) return false;
  }
  return fits_signature(graph_, node, rt::types_of_tag::any);
}

std::optional<std::vector<rt::Tensor>> ShapeInference::rule_inputs(const Node& node) {
  if (op_info(node.op).shape_rule == nullptr) return std::nullopt;
  std::vector<rt::Tensor> inputs;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const ValueId id = node.inputs[i];
    const std::optional<Shape> shape =
        graph_[id].shape ? graph_[id].shape : required_shape(graph_, node, i);
    if (!shape || (!shape->is_known() && !has_trait(node.op, rt::kFreeDims))) return std::nullopt;
    if (!shape_rule_reads(node.op, i, node.inputs.size())) {
      inputs.push_back(tensor_of(graph_[id]));
      inputs.back().shape = *shape;
      continue;
    }
    const Array* elements = known_elements(graph_, id);
    if (elements == nullptr && has_trait(node.op, rt::kFreeSizes)) elements = sizes_of(id);
    if (elements == nullptr) return std::nullopt;
    inputs.push_back(elements->view());
  }
  return inputs;
}

// These kernels check the items against the shape in their last input, so it can be relied on.
void ShapeInference::infer_from_item_shape(const Node& node) {
  const Array* sizes = known_elements(graph_, node.inputs.back());
  std::optional<Shape> item;
  if (node.op == Op::ListGet && graph_.inferred.item_shapes.contains(node.inputs[0])) {
    item = graph_.inferred.item_shapes.at(node.inputs[0]);
    graph_[node.outputs[0]].shape = item;
  }
  if (sizes == nullptr || sizes->shape().rank != 1) return;
  Shape shape;
  if (node.op != Op::ListGet) shape.push(rt::kFreeDim);
  for (const int64_t size : sizes->integers()) shape.push(size < 0 ? rt::kFreeDim : size);
  if (item && item->rank == shape.rank) {
    for (int axis = 0; axis < shape.rank; ++axis) {
      if (!rt::is_known(shape[axis])) shape[axis] = (*item)[axis];
    }
  }
  if (!shape.too_many_dims) assume(node.outputs[0], shape);
}

void ShapeInference::infer_elements(const Node& node) {
  const auto is_short_value = [&](ValueId id) { return is_short(graph_[id]); };
  if (node.outputs.empty() || !std::ranges::all_of(node.outputs, is_short_value)) return;

  const Value& output = graph_[node.outputs[0]];
  if (node.op == Op::Shape || node.op == Op::Rank) {
    const Shape& shape = *graph_[node.inputs[0]].shape;
    std::vector<int64_t> sizes(shape.begin(), shape.end());
    if (node.op == Op::Rank) sizes = {shape.rank};
    graph_.inferred.elements[node.outputs[0]] = index_array(output.dtype, *output.shape, sizes);
    return;
  }

  const rt::Kernel* kernel = kernel_of(node);
  if (kernel == nullptr || (kernel->traits & (rt::kEffect | rt::kUsesLibm)) != 0 ||
      op_info(node.op).macs != nullptr) {
    return;
  }
  const bool passes_sizes_on = is_index(output.dtype) && (has_trait(node.op, rt::kRearranges) ||
                                                          has_trait(node.op, rt::kCast));
  std::vector<rt::Tensor> inputs;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Value& input = graph_[node.inputs[i]];
    if (has_trait(node.op, rt::kShapeOnly) && input.shape && input.shape->is_known()) {
      inputs.push_back(tensor_of(input));
      continue;
    }
    // Only picking from a long tensor takes no longer than from a short one.
    if (!is_short(input) && !has_trait(node.op, rt::kRearranges)) return;
    const Array* elements = known_elements(graph_, node.inputs[i]);
    if (elements == nullptr && passes_sizes_on &&
        !shape_rule_reads(node.op, i, node.inputs.size())) {
      elements = sizes_of(node.inputs[i]);
    }
    if (elements == nullptr) return;
    inputs.push_back(elements->view());
  }
  // A failure says nothing here: a free size may have stood in for an index.
  if (const auto results = evaluator_.run(*kernel, node, std::move(inputs))) {
    for (size_t i = 0; i < results->size(); ++i) {
      graph_.inferred.elements[node.outputs[i]] = (*results)[i];
    }
  }
}

const Array* ShapeInference::sizes_of(ValueId id) {
  const Value& value = graph_[id];
  if (!may_hold_sizes(value)) return nullptr;
  const auto [entry, is_new] = graph_.inferred.elements.try_emplace(id);
  if (is_new) {
    const std::vector<int64_t> free(value.shape->count(), rt::kFreeDim);
    entry->second = index_array(value.dtype, *value.shape, free);
  }
  return &entry->second;
}

}  // namespace forge
