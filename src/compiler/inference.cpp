#include "compiler/inference.h"

#include <algorithm>
#include <unordered_set>

#include "compiler/catalogue.h"
#include "compiler/randomness.h"
#include "runtime/kernels/product_params.h"

namespace forge::compiler {
namespace {

// A folded result may be this much larger than its inputs. Anything larger, such as a big Fill,
// would swell the library, so it is left to the prepare block.
constexpr Dim kFoldGrowthFactor = 16;
constexpr Dim kFoldGrowthBytes = Dim{64} * 1024;

// All folding together may make this much, beside kFoldGrowthFactor times the weights.
constexpr Dim kFoldAllowanceBytes = 128'000'000;
// Sizes and indices are folded even past it.
constexpr Dim kAlwaysFoldedBytes = 256;
// Roughly as many operations take the time in which a byte is made.
constexpr Dim kOperationsPerByte = 8;

// Each trial may give up as little as one size of one variable, and walks the loop's whole body.
constexpr int kMostShapeTrials = 32;

constexpr Dim kMostTracedSizes = 4 * rt::kMaxRank;

bool has(const rt::Kernel& kernel, uint32_t traits) {
  return (kernel.traits & traits) != 0;
}

Dim bytes_of(const Value& value) {
  return rt::dim_product(value.shape->count(), static_cast<Dim>(rt::element_size(value.dtype)));
}

bool is_traceable(const Value& value) {
  return is_index(value.dtype) && value.shape && value.shape->is_known() &&
         value.shape->count() <= kMostTracedSizes;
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
std::optional<Shape> required_shape(const Graph& graph, const Node& node, int input) {
  if (node.op == "Conv" && input == 0) {
    return free_shape(node.params.as<rt::ConvParams>().window.rank + 2);
  }
  if (node.op == "EnsureShape" && input == 0) {
    const std::optional<Array>& sizes = graph[node.inputs[1]].constant;
    if (sizes && sizes->count() <= rt::kMaxRank)
      return free_shape(static_cast<int>(sizes->count()));
  }
  if (node.op == "RandomKeyCounter") return Shape{2};
  // The key and the counter.
  if (is_sampler(node) && (input == 1 || input == 2)) return free_shape(1);
  return std::nullopt;
}

rt::Tensor tensor_of(const Value& value) {
  if (value.constant) return value.constant->view();
  rt::Tensor tensor;
  tensor.dtype = value.dtype;
  tensor.shape = *value.shape;
  return tensor;
}

}  // namespace

void allow_folding(Graph& graph) {
  // The calls of one function share its constants.
  std::unordered_set<const char*> counted;
  graph.fold_allowance = kFoldAllowanceBytes;
  for (const Value& value : graph.values) {
    const bool is_new = value.constant && counted.insert(value.constant->bytes().data()).second;
    if (is_new) graph.fold_allowance += kFoldGrowthFactor * bytes_of(value);
  }
}

std::optional<Shape> common_shape(std::optional<Shape> a, const std::optional<Shape>& b) {
  if (!a || !b || a->rank != b->rank) return std::nullopt;
  for (int axis = 0; axis < a->rank; ++axis) {
    if ((*a)[axis] != (*b)[axis]) (*a)[axis] = rt::kFreeDim;
  }
  return a;
}

std::optional<std::string> Inference::infer(const Node& node, const rt::Kernel& kernel) {
  if (auto inputs = rule_inputs(node, kernel)) {
    const auto shapes = evaluator_.shapes(kernel, node, std::move(*inputs));
    if (!shapes) return evaluator_.error();
    for (size_t i = 0; i < shapes->size(); ++i) {
      graph_[node.outputs[i]].shape = name_free_dims((*shapes)[i]);
    }
  }
  // Its rule needs the numbers, but not for the rank.
  if (node.op == "Range" && !graph_[node.outputs[0]].shape) {
    graph_[node.outputs[0]].shape = name_free_dims({rt::kFreeDim});
  }
  if (node.op == "ListFromTensor") {
    const std::optional<Shape>& rows = graph_[node.inputs[0]].shape;
    if (rows && rows->rank > 0) (item_shapes_[node.outputs[0]] = {}).append(*rows, 1, rows->rank);
  }
  if (node.op == "ListGet" || node.op == "ListStack" || node.op == "ListGather") {
    infer_from_item_shape(node);
  }
  if (should_fold(node, kernel)) return fold(node, kernel);
  trace_sizes(node, kernel);
  return std::nullopt;
}

// Supposes that each variable keeps its first shape, and gives up whatever the body disproves.
std::vector<std::optional<Shape>> Inference::steady_shapes(const Node& loop) {
  const Block& body = loop.blocks[1];
  std::vector<std::optional<Shape>> shapes;
  shapes.reserve(loop.inputs.size());
  for (const ValueId input : loop.inputs) shapes.push_back(graph_[input].shape);
  std::vector<std::optional<Shape>> tried;
  for (int trials = 0; tried != shapes; ++trials) {
    if (trials == kMostShapeTrials) return std::vector<std::optional<Shape>>(shapes.size());
    tried = shapes;
    for (size_t i = 0; i < shapes.size(); ++i) assume(body.params[i], shapes[i]);
    try_out(body);
    for (size_t i = 0; i < shapes.size(); ++i) {
      shapes[i] = common_shape(shapes[i], graph_[body.results[i]].shape);
    }
    for (const Node& node : body.nodes) {
      if (!node.blocks.empty()) continue;
      for (const ValueId output : node.outputs) assume(output, std::nullopt);
    }
  }
  return shapes;
}

// An inner branch or loop keeps the shapes that it has, which rest on no supposition.
void Inference::try_out(const Block& block) {
  const auto is_untyped = [&](ValueId id) { return graph_[id].dtype == DType::invalid; };
  for (const Node& node : block.nodes) {
    if (!node.blocks.empty() || node.refusal || std::ranges::any_of(node.inputs, is_untyped)) {
      continue;
    }
    for (const ValueId output : node.outputs) assume(output, std::nullopt);
    if (const rt::Kernel* kernel = kernel_of(node)) infer(node, *kernel);
  }
}

void Inference::assume(ValueId id, const std::optional<Shape>& shape) {
  graph_[id].shape = shape ? std::optional(name_free_dims(*shape)) : std::nullopt;
  graph_[id].constant.reset();
  sizes_.erase(id);
  item_shapes_.erase(id);
}

Shape Inference::name_free_dims(Shape shape) {
  for (int axis = 0; axis < shape.rank; ++axis) {
    // A constant such as INT32_MIN can pass for a name that was never given.
    if (shape[axis] == rt::kFreeDim || shape[axis] < last_name_) shape[axis] = --last_name_;
  }
  return shape;
}

std::optional<std::vector<rt::Tensor>> Inference::rule_inputs(const Node& node,
                                                              const rt::Kernel& kernel) {
  if (kernel.shape == nullptr) return std::nullopt;
  std::vector<rt::Tensor> inputs;
  const int count = static_cast<int>(node.inputs.size());
  for (int i = 0; i < count; ++i) {
    Value value = graph_[node.inputs[i]];
    if (!value.shape) value.shape = required_shape(graph_, node, i);
    if (!value.shape || (!value.shape->is_known() && !has(kernel, rt::kFreeDims))) {
      return std::nullopt;
    }
    if (value.constant || !rt::shape_reads(kernel, i, count)) {
      inputs.push_back(tensor_of(value));
      continue;
    }
    const Array* sizes = has(kernel, rt::kFreeSizes) ? sizes_of(node.inputs[i]) : nullptr;
    if (sizes == nullptr) return std::nullopt;
    inputs.push_back(sizes->view());
  }
  return inputs;
}

// These kernels check the items against the shape in their last input, so it can be relied on.
void Inference::infer_from_item_shape(const Node& node) {
  const std::optional<Array>& sizes = graph_[node.inputs.back()].constant;
  const auto row = node.op == "ListGet" ? item_shapes_.find(node.inputs[0]) : item_shapes_.end();
  if (row != item_shapes_.end()) graph_[node.outputs[0]].shape = row->second;
  if (!sizes || sizes->shape().rank != 1) return;
  Shape shape;
  if (node.op != "ListGet") shape.push(rt::kFreeDim);
  for (const int64_t size : sizes->integers()) shape.push(size < 0 ? rt::kFreeDim : size);
  if (row != item_shapes_.end() && row->second.rank == shape.rank) {
    for (int axis = 0; axis < shape.rank; ++axis) {
      if (!rt::is_known(shape[axis])) shape[axis] = row->second[axis];
    }
  }
  if (!shape.too_many_dims) graph_[node.outputs[0]].shape = name_free_dims(shape);
}

Dim Inference::growth_allowance(const Node& node) const {
  Dim allowance = kFoldGrowthBytes;
  for (const ValueId id : node.inputs) {
    if (graph_[id].constant) allowance += kFoldGrowthFactor * bytes_of(graph_[id]);
  }
  return allowance;
}

bool Inference::should_fold(const Node& node, const rt::Kernel& kernel) const {
  if (has(kernel, rt::kEffect | rt::kUsesLibm)) return false;
  for (const ValueId id : node.inputs) {
    const Value& input = graph_[id];
    if (input.constant) continue;
    if (!has(kernel, rt::kShapeOnly) || !input.shape || !input.shape->is_known()) return false;
  }
  Dim bytes = 0;
  for (const ValueId id : node.outputs) {
    if (graph_[id].dtype == DType::list) return false;
    if (kernel.shape == nullptr && graph_.fold_allowance == 0) return false;
    if (graph_[id].shape) bytes = rt::dim_sum(bytes, bytes_of(graph_[id]));
  }
  if (kernel.run == nullptr || bytes <= kAlwaysFoldedBytes) bytes = 0;
  return bytes <= growth_allowance(node) &&
         rt::dim_sum(bytes, extra_work(node)) <= graph_.fold_allowance;
}

// At most what a node's arithmetic takes from the allowance, if it grows faster than its operands.
Dim Inference::extra_work(const Node& node) const {
  constexpr std::string_view kFamilies[] = {"Conv",     "Pool", "MatMul",  "Einsum",
                                            "Dilation", "LRN",  "Suppress"};
  if (std::ranges::none_of(kFamilies,
                           [&](auto part) { return node.op.find(part) != std::string::npos; })) {
    return 0;
  }
  Dim for_each_output = 1;
  for (const ValueId id : node.inputs) {
    const Shape& shape = *graph_[id].shape;
    const bool is_matrix = node.op.ends_with("MatMul") && shape.rank >= 2;
    for_each_output = std::max(
        for_each_output, is_matrix ? std::max(shape[shape.rank - 2], shape.back()) : shape.count());
  }
  const std::optional<Shape>& output = graph_[node.outputs[0]].shape;
  const Dim outputs = output ? output->count() : for_each_output;
  return rt::dim_product(outputs, for_each_output) / kOperationsPerByte;
}

std::optional<std::string> Inference::fold(const Node& node, const rt::Kernel& kernel) {
  if (kernel.run == nullptr && graph_[node.inputs[0]].constant) {
    Value& view = graph_[node.outputs[0]];
    if (view.dtype == graph_[node.inputs[0]].dtype) {
      view.constant = graph_[node.inputs[0]].constant->reshaped(*view.shape);
      return std::nullopt;
    }
  }

  std::vector<rt::Tensor> inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId id : node.inputs) inputs.push_back(tensor_of(graph_[id]));
  auto results = evaluator_.run(kernel, node, std::move(inputs));
  if (!results) return evaluator_.error();
  Dim bytes = 0;
  for (const Array& result : *results) bytes += static_cast<Dim>(result.bytes().size());
  graph_.fold_allowance = std::max<Dim>(graph_.fold_allowance - bytes - extra_work(node), 0);
  // Only now is a size known that depends on the data.
  const bool is_kept = kernel.shape != nullptr || bytes <= growth_allowance(node);
  for (size_t i = 0; i < results->size(); ++i) {
    Value& output = graph_[node.outputs[i]];
    output.shape = (*results)[i].shape();
    if (is_kept) output.constant = std::move((*results)[i]);
    output.is_packed = node.op == "PackPanels" || node.op == "PackCudnnRnn";
  }
  return std::nullopt;
}

void Inference::trace_sizes(const Node& node, const rt::Kernel& kernel) {
  const auto traceable = [&](ValueId id) { return is_traceable(graph_[id]); };
  if (node.outputs.empty() || !std::ranges::all_of(node.outputs, traceable)) return;

  const ValueId output = node.outputs[0];
  if (node.op == "Shape" || node.op == "Rank") {
    const Shape& shape = *graph_[node.inputs[0]].shape;
    std::vector<int64_t> sizes(shape.begin(), shape.end());
    if (node.op == "Rank") sizes = {shape.rank};
    set_sizes(output, index_array(graph_[output].dtype, *graph_[output].shape, sizes));
    return;
  }

  if (!has(kernel, rt::kRearranges) && !node.op.starts_with("CastTo_")) return;
  std::vector<rt::Tensor> inputs;
  const int count = static_cast<int>(node.inputs.size());
  for (int i = 0; i < count; ++i) {
    const ValueId id = node.inputs[i];
    const Array* sizes = graph_[id].constant ? &*graph_[id].constant : nullptr;
    if (sizes == nullptr && !rt::shape_reads(kernel, i, count)) sizes = sizes_of(id);
    if (sizes == nullptr) return;
    inputs.push_back(sizes->view());
  }
  // A failure says nothing here: a free size may have stood in for an index.
  if (auto results = evaluator_.run(kernel, node, std::move(inputs))) {
    for (size_t i = 0; i < results->size(); ++i) set_sizes(node.outputs[i], (*results)[i]);
  }
}

const Array* Inference::sizes_of(ValueId id) {
  const Value& value = graph_[id];
  if (!is_traceable(value)) return nullptr;
  if (!sizes_.contains(id)) {
    const std::vector<int64_t> free(value.shape->count(), rt::kFreeDim);
    sizes_[id] = index_array(value.dtype, *value.shape, free);
  }
  return &sizes_[id];
}

void Inference::set_sizes(ValueId id, Array sizes) {
  if (std::ranges::all_of(sizes.integers(), rt::is_known)) {
    graph_[id].constant = std::move(sizes);
  } else {
    sizes_[id] = std::move(sizes);
  }
}

}  // namespace forge::compiler
