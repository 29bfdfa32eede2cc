#include "compiler/compile.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compiler/passes.h"
#include "graph/kernel_registry.h"
#include "support/text.h"

namespace forge::compiler {
namespace {

std::vector<Port> ports_of(const Graph& graph, const std::vector<std::string>& names,
                           const std::vector<ValueId>& values,
                           const std::map<std::string, Quantization>& quantized,
                           const std::map<std::string, std::string>& aliases) {
  std::vector<Port> ports;
  ports.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    ports.push_back({names[i], graph[values[i]].dtype, graph[values[i]].shape});
    if (quantized.contains(names[i])) ports.back().quantization = quantized.at(names[i]);
    if (aliases.contains(names[i])) ports.back().alias = aliases.at(names[i]);
  }
  return ports;
}

}  // namespace

bool Port::scores_labels() const {
  const bool holds_scores = is_float(dtype) || has_one_scale() || dtype == DType::u8;
  if (labels.empty() || !holds_scores || shape == Shape{}) return false;
  const Dim classes = shape ? (*shape)[shape->rank - 1] : rt::kFreeDim;
  return !rt::is_known(classes) || std::cmp_equal(classes, labels.size());
}

bool CompiledModel::has_labels() const {
  return std::ranges::any_of(models, [](const Interface& model) {
    return std::ranges::any_of(model.outputs,
                               [](const Port& port) { return !port.labels.empty(); });
  });
}

bool CompiledModel::computes_in_halves() const {
  return std::ranges::count(kernels, "Case.f16", &KernelUse::name) > 0;
}

const char* name_of(Goal goal) {
  return goal == Goal::size ? "size" : "speed";
}

const char* name_of(Weights weights) {
  if (weights == Weights::f32) return "fp32";
  if (weights == Weights::f16) return "fp16";
  return weights == Weights::i8 ? "int8" : "int4";
}

const char* name_of(Precision precision) {
  if (precision == Precision::f32) return "fp32";
  return precision == Precision::f16 ? "fp16" : "int8";
}

DType dtype_named(std::string_view name) {
  for (auto number = static_cast<int>(DType::string); number > 0; --number) {
    if (name == rt::dtype_name(static_cast<DType>(number))) return static_cast<DType>(number);
  }
  return DType::invalid;
}

std::string describe(const Port& port) {
  return port.name + ' ' + rt::dtype_name(port.dtype) + ' ' + to_string(port.shape) +
         describe_quantization(port);
}

std::string describe_quantization(const Port& port) {
  if (!port.quantization) return "";
  const Quantization& quantization = *port.quantization;
  if (quantization.is_per_channel())
    return fmt::format(", quantized along axis {}", quantization.axis);
  return fmt::format(", scale {}, zero point {}", quantization.scale(), quantization.zero_point());
}

std::vector<Port> input_ports(const Graph& graph) {
  return ports_of(graph, graph.input_names, graph.main.params, graph.input_quantization,
                  graph.metadata.input_aliases);
}

std::vector<Port> output_ports(const Graph& graph) {
  std::vector<Port> ports = ports_of(graph, graph.output_names, graph.main.results,
                                     graph.output_quantization, graph.metadata.output_aliases);
  for (Port& port : ports) {
    const auto labels = graph.metadata.labels.find(port.name);
    if (labels != graph.metadata.labels.end()) port.labels = labels->second;
  }
  return ports;
}

CompiledModel link(const std::vector<Part>& parts, bool external) {
  CompiledModel model;
  std::vector<const Part*> inside;
  std::vector<const Part*> outside;
  for (const Part& part : parts) {
    const Graph& graph = part.graph;
    const bool has_weights = graph.source_nodes.empty();
    (external && has_weights ? outside : inside).push_back(&part);
    model.takes_graphdefs |= !has_weights;
    model.takes_images |= part.image.fit != rt::ImageRecord::Fit::no_images;
    if (!has_weights) continue;
    model.models.push_back({part.name, input_ports(graph), output_ports(graph)});
    for (Port& input : model.models.back().inputs) {
      input.takes_images = contains(part.image_inputs, input.name);
    }
  }
  model.is_external = external;
  model.program = emit(inside, model);
  if (external) model.external_program = emit(outside, model);
  return model;
}

void add_kernels(CompiledModel& model, const std::vector<KernelUse>& kernels) {
  std::vector<KernelUse>& all = model.kernels;
  all.insert(all.end(), kernels.begin(), kernels.end());
  std::ranges::sort(all, {}, &KernelUse::name);
  all.erase(std::ranges::unique(all, {}, &KernelUse::name).begin(), all.end());
}

CompiledModel compile(Graph graph, const Options& options) {
  lower(graph, options);
  std::vector<Part> parts;
  parts.push_back({"", std::move(graph)});
  return link(parts);
}

}  // namespace forge::compiler
