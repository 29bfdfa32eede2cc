#include "import/tensorflow/convert/left_out_weights.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/extras/graph_scan.h"

namespace forge::tensorflow {
namespace {

// A frozen variable is read through an Identity, or keeps the name of its read. Quantized graphs
// hold their ranges as lone numbers too. Any other is a literal, such as an epsilon.
std::set<std::string_view> learnt_scalars(const TfGraph& graph) {
  std::set<std::string_view> names;
  for (const TfNode& node : graph.nodes) {
    if (node.name.find("ReadVariableOp") != std::string::npos) names.insert(node.name);
    const bool is_quantized = node.op.find("uant") != std::string::npos;
    if (node.op != "Identity" && !is_quantized && !node.op.ends_with("PartitionedCall")) continue;
    for (const std::string_view input : node.inputs) names.insert(input.substr(0, input.find(':')));
  }
  return names;
}

// An infinity marks a mask, and the compiler takes weights to be finite.
bool is_finite(const TfTensor& tensor) {
  const DType dtype = to_dtype(tensor.type);
  const Array listed(dtype, {static_cast<Dim>(tensor.elements->size() / rt::element_size(dtype))},
                     tensor.elements);
  for (Dim i = 0, count = listed.count(); i < count; ++i) {
    if (!std::isfinite(listed.number(i))) return false;
  }
  return true;
}

bool holds_weights(const TfTensor& tensor, bool is_learnt) {
  const DType dtype = to_dtype(tensor.type);
  const std::optional<Shape> shape = to_shape({tensor.dims});
  if (!shape || !shape->is_known() || shape->count() == 0) return false;
  if (is_float(dtype)) return (shape->rank > 0 || is_learnt) && is_finite(tensor);
  const bool is_byte = dtype == DType::u8 || dtype == DType::i8;
  return type_name(tensor.type).starts_with('q') || (is_byte && shape->rank > 0);
}

}  // namespace

void leave_weights_out(GraphFile& file) {
  if (!file.is_binary_graphdef) {
    throw Error(Fault::usage, "the graphdef-loader needs a frozen graph, as a binary .pb file",
                "freeze the model, or update it with `forge export` instead");
  }
  const std::set<std::string_view> learnt = learnt_scalars(file.graph);
  for (TfNode& node : file.graph.nodes) {
    const auto* tensor = node.op == "Const" ? find_attr<TfTensor>(node, "value") : nullptr;
    node.is_left_out = tensor != nullptr && holds_weights(*tensor, learnt.contains(node.name));
  }
}

ValueId left_out_weights(Graph& graph, const std::string& node, DType dtype, const Shape& shape) {
  const auto [entry, is_new] = graph.weights.try_emplace(node);
  if (is_new) {
    entry->second = graph.add_value(dtype, shape);
    graph[entry->second].is_prepared = true;
    graph.prepare.params.push_back(entry->second);
  }
  return entry->second;
}

void describe_source(const GraphFile& file, std::string_view bytes, Graph& graph) {
  // A variable's first value is compiled in, though its constant is never imported.
  std::set<std::string_view> weights;
  for (const TfNode& node : file.graph.nodes) {
    if (node.is_left_out && (graph.variables.empty() || graph.weights.contains(node.name))) {
      weights.insert(node.name);
    }
  }
  auto add = [&](const rt::ScannedNode& node) {
    std::string name(node.name.data, node.name.data + node.name.size);
    const bool is_weights = node.tensor.size != 0 && weights.contains(name);
    graph.source_nodes.push_back(
        {std::move(name), is_weights ? node.outline : node.fingerprint(), is_weights});
  };
  const auto visit = [](void* closure, const rt::ScannedNode& node) {
    (*static_cast<decltype(add)*>(closure))(node);
    return true;
  };
  const rt::ByteView all{reinterpret_cast<const uint8_t*>(bytes.data()),
                         static_cast<int>(bytes.size())};
  if (!rt::scan_graph(all, visit, &add)) {
    throw Error(Fault::model, "the graphdef-loader cannot read this file",
                "save the graph again with SerializeToString()");
  }
}

}  // namespace forge::tensorflow
