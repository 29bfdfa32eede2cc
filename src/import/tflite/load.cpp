#include "import/tflite/load.h"

#include <fmt/format.h>

#include "import/tflite/convert/importer.h"
#include "import/tflite/format/metadata.h"
#include "import/tflite/ports.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace forge::tflite {
namespace {

void import_between(Importer& importer, const Ports& ports) {
  Graph& graph = importer.graph();
  const std::vector<Tensor>& tensors = importer.model().subgraphs[ports.subgraph].tensors;
  Cut cut{ports.subgraph, {}, {}};
  for (const Port& port : ports.inputs) {
    const Tensor& tensor = tensors[port.tensor];
    const ValueId input = port.value ? graph.add_constant(*port.value)
                                     : graph.add_input(port.name, tensor.dtype, port.shape);
    cut.feeds[port.tensor] = input;
    if (port.value) continue;
    if (!port.is_chosen) graph.optional_inputs.push_back(input);
    if (tensor.quantization) graph.input_quantization[port.name] = *tensor.quantization;
  }
  for (const Port& port : ports.outputs) cut.results.push_back(port.tensor);

  const std::vector<ValueId> results = importer.import(graph.main.nodes, cut);
  for (size_t i = 0; i < results.size(); ++i) {
    const Port& port = ports.outputs[i];
    const Tensor& tensor = tensors[port.tensor];
    if (importer.resource_of(results[i]) != nullptr) {
      throw Error(Fault::model, fmt::format("output '{}' is a handle, not a tensor", port.name),
                  "for a variable's value, name the READ_VARIABLE that follows it with --output");
    }
    graph.output_names.push_back(port.name);
    graph.main.results.push_back(results[i]);
    if (tensor.quantization) graph.output_quantization[port.name] = *tensor.quantization;
  }
}

ModelMetadata describe_ports(const Model& model, const Ports& ports,
                             const std::map<int32_t, TensorMetadata>& notes) {
  const std::vector<Tensor>& tensors = model.subgraphs[ports.subgraph].tensors;
  ModelMetadata metadata;
  const auto describe = [&](const Port& port, const std::map<int32_t, std::string>& keys,
                            auto& aliases) {
    const std::string& tensor_name = tensors[port.tensor].name;
    if (port.name != tensor_name) {
      aliases[port.name] = tensor_name;
    } else if (keys.contains(port.tensor) && keys.at(port.tensor) != port.name) {
      aliases[port.name] = keys.at(port.tensor);
    }
    const auto note = notes.find(port.tensor);
    if (note == notes.end()) return;
    if (note->second.normalization) metadata.normalization[port.name] = *note->second.normalization;
    if (!note->second.labels.empty()) metadata.labels[port.name] = note->second.labels;
  };
  for (const Port& port : ports.inputs) describe(port, ports.input_keys, metadata.input_aliases);
  for (const Port& port : ports.outputs) describe(port, ports.output_keys, metadata.output_aliases);
  return metadata;
}

importer::LoadedGraph load_from(std::string_view file, const importer::Selection& selection,
                                importer::NodeDefImporter import_node_def) {
  if (selection.leaves_weights_out) {
    throw Error(Fault::usage, "the graphdef-loader cannot read a .tflite file",
                "update the model with `forge export` instead");
  }
  if (!selection.checkpoint.empty()) {
    throw Error(Fault::usage, "a .tflite file holds its own weights", "leave --checkpoint out");
  }
  Allowance allowance(file.size());
  const Model model = read_model(file, allowance);
  const Ports ports = find_ports(model, selection);

  importer::LoadedGraph loaded;
  Importer importer(model, allowance, loaded.graph, import_node_def);
  import_between(importer, ports);
  std::map<int32_t, TensorMetadata> notes;
  try {
    notes = read_metadata(model, ports.subgraph, file, allowance);
  } catch (const Error& error) {
    log::warning(fmt::format("{}: its metadata is left out, as {}", selection.graph.string(),
                             error.problems().front().message));
  }
  loaded.graph.metadata = describe_ports(model, ports, notes);
  loaded.graph.source = selection.graph.string();
  loaded.graph.training_ops = selection.training_ops;
  loaded.files = {selection.graph};
  loaded.signatures = keys_of(model.signatures);
  loaded.signature = ports.signature;
  loaded.input_names = ports.input_names;
  loaded.chose_ports = selection.outputs.empty() || !loaded.graph.optional_inputs.empty();
  return loaded;
}

}  // namespace

bool is_model(std::string_view head) {
  return head.size() >= 8 && head.substr(4, 4) == "TFL3";
}

importer::LoadedGraph load(const importer::Selection& selection,
                           importer::NodeDefImporter import_node_def) {
  const std::string file = read_file(selection.graph);
  return importer::naming_the_file(selection,
                                   [&] { return load_from(file, selection, import_node_def); });
}

}  // namespace forge::tflite
