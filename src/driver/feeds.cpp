#include "driver/feeds.h"

#include <fmt/format.h>

#include "driver/image_input.h"
#include "graph/tensor_name.h"
#include "support/error.h"

namespace forge::driver {
namespace {

void refuse_if_state(const std::string& input, const importer::Selection& selection) {
  for (const importer::StatePair& pair : selection.states) {
    if (!is_same_tensor(pair.input, input)) continue;
    throw Error(Fault::usage,
                fmt::format("--feed: '{}' is a state, which starts from zeros", input),
                fmt::format("leave out its feed, or --state {}={}", pair.input, pair.output));
  }
}

}  // namespace

DataFiles read_feeds(const std::vector<FeedFile>& files) {
  DataFiles read;
  read.reserve(files.size());
  for (const auto& [input, file] : files) read.push_back(feed::read_data_file(input, file));
  return read;
}

LibrarySpec with_fed_inputs(LibrarySpec library, const DataFiles& files) {
  for (ModelSpec& model : library.models) {
    std::vector<importer::InputChoice>& inputs = model.selection.inputs;
    for (const feed::DataFile& file : files) {
      const auto has_its_type = [&](const importer::InputChoice& chosen) {
        return is_same_tensor(chosen.name, file.input) && chosen.dtype != DType::invalid;
      };
      if (file.input.empty()) continue;
      refuse_if_state(file.input, model.selection);
      const DType dtype = std::ranges::any_of(inputs, has_its_type) ? DType::invalid : file.dtype();
      inputs.push_back({file.input, std::nullopt, dtype});
    }
  }
  return library;
}

feed::Receiver receiver_of(const ModelSpec& model, std::vector<compiler::Port> inputs,
                           InputNames input_names, std::function<ModelMetadata()> metadata) {
  const auto image_settings = [model, metadata = std::move(metadata)](const compiler::Port& input) {
    Graph described;
    described.source = model.selection.graph.string();
    described.metadata = metadata();
    return image_record(described, input, model.image.value_or(ImageSpec()));
  };
  return {std::move(inputs), std::move(input_names), image_settings};
}

std::vector<Array> arrange_feeds(const feed::Receiver& model, const verify::Feeds& feeds,
                                 verify::Unfed unfed) {
  InputNames own_names;
  for (const auto& [name, array] : feeds) own_names[name] = name;
  return verify::arrange_inputs(model.inputs, own_names, feeds, unfed);
}

}  // namespace forge::driver
