#include "inspect/summary.h"

#include <algorithm>

#include "compiler/passes.h"
#include "graph/kernel_registry.h"
#include "graph/op_cost.h"

namespace forge::inspect {
namespace {

void count_work(const Graph& graph, Summary& summary) {
  summary.layers = layer_costs(graph);
  for (const LayerCost& layer : summary.layers) {
    summary.macs += layer.macs;
    summary.macs_are_complete &= layer.macs_are_complete;
  }
  for (const Value& value : graph.values) {
    // Integer constants are mostly axes and sizes.
    if (value.constant && !is_index(value.dtype)) {
      summary.parameter_bytes += value.constant->bytes().size();
    }
  }
}

void count_ops(const Graph& graph, Summary& summary) {
  for_each_block(graph.main, [&](const Block& block) {
    const Origin* last = nullptr;
    for (const Node& node : block.nodes) {
      // One of TensorFlow's nodes may have become several.
      if (last == nullptr || last->name != node.origin.name) ++summary.ops[node.origin.op];
      last = &node.origin;
    }
  });
}

void list_steps(const Graph& graph, const Block& block, Summary& summary) {
  for (const Node& node : block.nodes) {
    StepSummary step{node.origin.name, find_kernel(node.op, node.type)->name, {}};
    for (const ValueId id : node.outputs)
      step.outputs.push_back({{}, graph[id].dtype, graph[id].shape});
    summary.steps.push_back(std::move(step));
    for (const Block& inner : node.blocks) list_steps(graph, inner, summary);
  }
}

// The cost rules of packed kernels are written for known sizes, so only the batch may be free.
double macs_of_step(const Graph& graph, const Node& node) {
  if (node.inputs.empty()) return 0;
  const std::optional<Shape>& shape = graph[node.inputs[0]].shape;
  if (!shape || !rt::is_known(shape->count(1, shape->rank))) return 0;
  return count_macs(graph, node).value_or(0);
}

// The Program has the block's steps in the same order, and `vertex` is the first of them.
void add_shapes_and_macs(const Graph& graph, const Block& block, StepGraph::Vertex*& vertex) {
  for (const Node& node : block.nodes) {
    if (!node.outputs.empty()) vertex->shape = to_string(graph[node.outputs[0]].shape);
    vertex->macs = macs_of_step(graph, node);
    ++vertex;
    for (const Block& inner : node.blocks) add_shapes_and_macs(graph, inner, vertex);
  }
}

}  // namespace

Summary summarise(Graph graph, const compiler::Options& options) {
  return summarise_with(std::move(graph), [&](Graph& pruned) { compiler::lower(pruned, options); });
}

Summary summarise_with(Graph graph, const std::function<void(Graph&)>& lower) {
  Summary summary;
  compiler::prune(graph);
  count_ops(graph, summary);
  compiler::widen(graph);
  compiler::simplify(graph);
  compiler::drop_unused_inputs(graph);
  if (graph.training_ops == TrainingOps::strip) compiler::settle_training_ops(graph, false);
  count_work(graph, summary);
  summary.normalization = graph.metadata.normalization;
  summary.inputs = compiler::input_ports(graph);
  summary.outputs = compiler::output_ports(graph);
  summary.likely_states = likely_states(summary.inputs, summary.outputs);
  summary.state_count = graph.variables.size();
  for (const ValueId first : graph.variables) {
    summary.state_bytes += graph[first].constant ? graph[first].constant->bytes().size() : 0;
  }

  try {
    lower(graph);
  } catch (const Error& error) {
    if (error.fault() == Fault::usage) throw;
    summary.problems = error.problems();
    return summary;
  }
  list_steps(graph, graph.prepare, summary);
  list_steps(graph, graph.main, summary);
  std::vector<compiler::Part> parts;
  parts.push_back({"", std::move(graph)});
  const compiler::CompiledModel model = compiler::link(parts);
  for (const compiler::KernelUse& kernel : model.kernels) summary.kernels.push_back(kernel.name);
  summary.graph = step_graph(model);
  StepGraph::Vertex* first_step = summary.graph.vertices.data() + model.models[0].inputs.size();
  add_shapes_and_macs(parts[0].graph, parts[0].graph.main, first_step);
  summary.program_bytes = model.program.size();
  return summary;
}

}  // namespace forge::inspect
