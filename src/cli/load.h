#pragma once

#include "cli/arguments.h"
#include "model/load.h"
#include "verify/feeds.h"

// From the model's flags to a model.
namespace forge::cli {

verify::Feeds read_feeds(const ModelArguments& arguments);
model::Selection to_selection(const ModelArguments& arguments, const verify::Feeds& feeds = {});
// Every command compiles with these, so that what is verified is what is built.
compiler::Options compile_options(const ModelArguments& arguments);

struct LoadedModel {
  compiler::CompiledModel compiled;
  std::vector<std::filesystem::path> files;        // all that were read, the graph first
  std::map<std::string, std::string> input_names;  // see model::LoadedGraph
};

// Says which inputs and outputs forge chose, if it did.
LoadedModel load_model(const ModelArguments& arguments, const verify::Feeds& feeds = {});

// "image float32 [?,8,8,1]"
std::string describe(const compiler::Port& port);

}  // namespace forge::cli
