#pragma once

#include "cli/options/arguments.h"
#include "import/load.h"
#include "package/model_record.h"
#include "verify/feeds.h"
#include "verify/subject.h"

// From the model's flags to a model.
namespace forge::cli {

verify::Feeds read_feeds(const ModelArguments& arguments);
importer::Selection to_selection(const ModelArguments& arguments, const verify::Feeds& feeds = {});
// Every command compiles with these, so that what is verified is what is built.
compiler::Options compile_options(const ModelArguments& arguments);

// What is known of one model besides its part of the Program.
struct LoadedModel {
  ModelArguments arguments;
  std::map<std::string, std::string> input_names;  // see importer::LoadedGraph
};

struct LoadedLibrary {
  compiler::CompiledModel compiled;
  std::vector<std::filesystem::path> files;  // all that were read, the first graph first
  std::vector<LoadedModel> models;
  std::vector<package::WeightError> weight_errors;
};

// Compiles one of each_library(). Says which inputs and outputs forge chose, if it did.
LoadedLibrary load_library(const Arguments& arguments, const verify::Feeds& feeds = {});

// A model that a case names, compiled as the arguments say.
verify::Subject load_subject(importer::Selection selection, const ModelArguments& arguments);

// One of a library's models, for verification.
verify::Subject subject_of(const compiler::CompiledModel& library, size_t model,
                           const LoadedModel& loaded, const verify::Feeds& feeds = {});

// A decimal number, or a fraction of two. `flag` is for the error.
double parse_number(const std::string& text, const std::string& flag);

// "image float32 [?,8,8,1]"
std::string describe(const compiler::Port& port);

}  // namespace forge::cli
