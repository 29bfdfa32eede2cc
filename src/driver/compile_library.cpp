#include "driver/compile_library.h"

#include "compiler/emit/spare_kernels.h"
#include "compiler/lowering/keep_compact.h"
#include "compiler/passes/share_variables.h"
#include "driver/compact_weights.h"
#include "driver/extra_ops.h"
#include "driver/image_input.h"
#include "driver/lower_model.h"
#include "import/load.h"
#include "import/unpacked_model.h"
#include "support/log.h"

namespace forge::driver {
namespace {

void log_ports(const importer::LoadedGraph& loaded) {
  const Graph& graph = loaded.graph;
  if (!loaded.signature.empty()) log::info("using signature " + loaded.signature);
  for (const auto& port : compiler::input_ports(graph)) {
    log::info("using input  " + describe(port));
  }
  for (const auto& port : compiler::output_ports(graph)) {
    log::info("using output " + describe(port));
  }
}

// Models that were read from the same graph and checkpoint have the same variables.
void share_variables(std::vector<importer::LoadedGraph>& models) {
  std::map<std::vector<fs::path>, size_t> group_of_files;
  std::vector<std::vector<Graph*>> groups;  // in the models' order, whatever the paths are
  for (importer::LoadedGraph& loaded : models) {
    std::vector<fs::path> files = loaded.files;
    for (fs::path& file : files) file = fs::weakly_canonical(fs::absolute(file));
    const auto [group, is_new] = group_of_files.try_emplace(files, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(&loaded.graph);
  }
  uint16_t last_number = 0;
  for (const std::vector<Graph*>& group : groups) compiler::share_variables(group, last_number);
}

ImageInput image_input_of(const LibrarySpec& library,
                          const std::vector<importer::LoadedGraph>& models) {
  if (library.image_input != ImageInput::if_labelled) return library.image_input;
  const auto has_labels = [](const importer::LoadedGraph& loaded) {
    return !loaded.graph.metadata.labels.empty();
  };
  return std::ranges::any_of(models, has_labels) ? ImageInput::if_usable : ImageInput::off;
}

}  // namespace

Compilation compile_library(const LibrarySpec& library) {
  const std::vector<compiler::KernelUse> extra = extra_kernels(library.extra_ops);
  std::vector<importer::LoadedGraph> graphs;
  graphs.reserve(library.models.size());
  for (const ModelSpec& model : library.models) graphs.push_back(importer::load(model.selection));
  share_variables(graphs);
  const ImageInput image_input = image_input_of(library, graphs);

  std::vector<compiler::Port> library_inputs;
  for (const importer::LoadedGraph& loaded : graphs)
    append(library_inputs, compiler::input_ports(loaded.graph));

  Compilation result;
  std::vector<compiler::Part> parts;
  std::vector<compiler::KernelUse> spare;
  std::vector<std::pair<size_t, bool>> kept_compact;  // a part, and whether its file has float16
  for (size_t index = 0; index < graphs.size(); ++index) {
    const ModelSpec& model = library.models[index];
    importer::LoadedGraph& loaded = graphs[index];
    compiler::Options options = model.compiler_options();
    options.weights = compiler::Weights::f32;  // until it is known what rounding them costs
    if (!options.uses_older_kernels) {
      kept_compact.emplace_back(parts.size(), compiler::has_float16_weights(loaded.graph));
    }
    lower_model(loaded.graph, options, {model, loaded.input_names, index, library_inputs},
                result.accuracy);
    append(spare, compiler::kernels_for_stored_programs(loaded.graph, model.weights));
    if (loaded.chose_ports) log_ports(loaded);
    parts.push_back({model.name, std::move(loaded.graph)});
    add_image_records(image_input, model.image, parts.back());
    std::vector<fs::path> files;
    for (const fs::path& path : loaded.files) {
      const fs::path file = importer::file_holding(path);
      if (!contains(files, file)) files.push_back(file);
    }
    append(result.files, files);
    result.input_names.push_back(loaded.input_names);
    result.metadata.push_back(parts.back().graph.metadata);

    if (!library.graphdef_loader) continue;
    importer::Selection without_weights = model.selection;
    without_weights.leaves_weights_out = true;
    parts.push_back({model.name, importer::load(without_weights).graph, parts.back().image,
                     parts.back().own_images});
    compiler::lower(parts.back().graph, options);
  }
  if (image_input == ImageInput::required) require_image_model(parts);
  const Rounding rounding = round_weights(parts, library.models, result.input_names);
  for (const auto& [part, has_float16] : kept_compact) {
    compiler::keep_integer_weights(parts[part].graph);
    if (has_float16) compiler::keep_float16_weights(parts[part].graph);
  }
  result.accuracy.weight_errors = rounding.errors;
  result.compiled = compiler::link(parts, library.external_weights);
  result.compiled.wider_layers = rounding.wider_layers;
  compiler::add_kernels(result.compiled, extra);
  result.needed_kernels = result.compiled.kernels;
  compiler::add_kernels(result.compiled, spare);
  compiler::add_compact_kernels(result.compiled);
  return result;
}

}  // namespace forge::driver
