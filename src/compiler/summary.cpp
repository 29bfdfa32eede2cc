#include "compiler/summary.h"

#include <algorithm>

#include "compiler/catalogue.h"
#include "compiler/passes.h"
#include "runtime/kernels/einsum_params.h"

namespace forge::compiler {
namespace {

// The elements in the dimensions [0, rank - spared), with a free batch taken as 1.
std::optional<double> elements(const Value& value, int spared = 0) {
  if (!value.shape) return std::nullopt;
  double count = 1;
  for (int axis = 0; axis < value.shape->rank - spared; ++axis) {
    const Dim dim = (*value.shape)[axis];
    if (!rt::is_known(dim) && axis > 0) return std::nullopt;
    count *= rt::is_known(dim) ? static_cast<double>(dim) : 1;
  }
  return count;
}

// The length of the sums: the sizes of the first operand's labels that the output lacks.
std::optional<double> summed_length(const Node& einsum, const Value& first) {
  if (!first.shape) return std::nullopt;
  const auto params = einsum.params.as<rt::EinsumParams>();
  const std::span kept(params.output.labels, params.output.count);
  double length = 1;
  int axis = 0;
  for (const int32_t label : std::span(params.inputs[0].labels, params.inputs[0].count)) {
    if (label == rt::EinsumParams::kEllipsis) {
      axis += first.shape->rank - (params.inputs[0].count - 1);
      continue;
    }
    const Dim dim = (*first.shape)[axis++];
    if (std::ranges::count(kept, label) > 0) continue;
    if (!rt::is_known(dim)) return std::nullopt;
    length *= static_cast<double>(dim);
  }
  return length;
}

// Nothing if the node multiplies, but the shapes do not tell how often.
std::optional<double> multiplies_in(const Graph& graph, const Node& node) {
  const bool is_conv =
      node.op == "Conv" || node.op == "QuantizedConv" || node.op == "ConvTranspose";
  const bool is_einsum = node.op == "Einsum" && node.inputs.size() == 2;
  if (!is_conv && !is_einsum && node.op != "MatMul") return 0;

  const Value& first = graph[node.inputs[0]];
  const Value& output = graph[node.outputs[0]];
  if (!output.shape) return std::nullopt;
  // A convolution applies its whole filter once for each pixel.
  const auto times = is_conv ? elements(node.op == "ConvTranspose" ? first : output, 1)
                             : elements(output, is_einsum ? 0 : 1);
  const auto each = is_einsum ? summed_length(node, first) : elements(graph[node.inputs[1]]);
  if (!times || !each) return std::nullopt;
  return *times * *each;
}

void count_work(const Graph& graph, Summary& summary) {
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) {
      const std::optional<double> multiplies = multiplies_in(graph, node);
      summary.multiplies += multiplies.value_or(0);
      if (node.refusal || !multiplies || (*multiplies > 0 && &block != &graph.main)) {
        summary.multiplies_are_complete = false;
      }
    }
  });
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

}  // namespace

Summary summarise(Graph graph, const Options& options) {
  Summary summary;
  prune(graph);
  count_ops(graph, summary);
  widen(graph);
  simplify(graph);
  drop_unused_inputs(graph);
  if (graph.training_ops == TrainingOps::strip) settle_training_ops(graph, false);
  count_work(graph, summary);
  summary.inputs = ports_of(graph, graph.input_names, graph.main.params);
  summary.outputs = ports_of(graph, graph.output_names, graph.main.results);

  try {
    lower(graph, options);
  } catch (const Error& error) {
    summary.problems = error.problems();
    return summary;
  }
  list_steps(graph, graph.prepare, summary);
  list_steps(graph, graph.main, summary);
  std::vector<Part> parts;
  parts.push_back({"", std::move(graph)});
  const CompiledModel model = link(parts);
  for (const KernelUse& kernel : model.kernels) summary.kernels.push_back(kernel.name);
  summary.program_bytes = model.program.size();
  return summary;
}

}  // namespace forge::compiler
