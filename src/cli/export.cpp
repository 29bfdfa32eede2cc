#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/weight_error.h"
#include "package/manifest.h"
#include "support/byte_size.h"
#include "support/log.h"
#include "support/scratch.h"
#include "support/text.h"

namespace forge::cli {
namespace {

struct Options {
  std::string out;
  Words manifests;
};

void add_missing_kernels(const package::ShippedLibrary& library, const std::string& optimize,
                         const compiler::CompiledModel& model, std::vector<Problem>& problems) {
  Words missing;
  for (const compiler::KernelUse& kernel : model.kernels) {
    if (!contains(library.kernels, kernel.name)) missing.push_back(kernel.name);
  }
  if (missing.empty()) return;
  std::string hint = "the next release of the app can have them: --extra-ops " + join(missing, ",");
  if (library.optimize == "size" && optimize != "size")
    hint = "try --optimize size, or else " + hint;
  problems.push_back({"it has no kernel for " + join(missing, ", "), hint});
}

// The library would run it, but the app's code was written for what its header says.
void warn_of_other_ports(const package::ShippedLibrary& library, const std::string& manifest,
                         const compiler::CompiledModel& model) {
  for (const auto& [name, shipped] : library.interfaces) {
    auto now = std::ranges::find(model.models, name, &compiler::Interface::name);
    if (name.empty()) now = model.models.begin();
    if (now == model.models.end()) {
      log::warning(fmt::format("{}: the library has a model '{}', and this Program has none",
                               manifest, name));
    } else if (const std::string ports = package::interface_text(*now); ports != shipped) {
      log::warning(
          fmt::format("{}: the app was built for {}, and this is {}", manifest, shipped, ports));
    }
  }
}

std::vector<Problem> obstacles(const std::string& manifest, const Arguments& arguments,
                               const compiler::CompiledModel& model) {
  const package::ShippedLibrary library = package::read_manifest(manifest);
  std::vector<Problem> problems;
  if (library.program_version != rt::kProgramVersion) {
    problems.push_back({fmt::format("it reads Programs of version {}, and this forge writes {}",
                                    library.program_version, rt::kProgramVersion),
                        "export with the forge_version that the manifest names"});
  }
  if (library.takes_images && !model.takes_images) {
    problems.push_back({"the app may set images, and this Program has no settings for them",
                        "pass --with image-input, and the model's --image-mean and the like"});
  }
  add_missing_kernels(library, arguments.model.optimize, model, problems);
  warn_of_other_ports(library, manifest, model);
  for (Problem& problem : problems) {
    problem.message.insert(0,
                           fmt::format("{}: {} cannot run this model: ", manifest, library.name));
  }
  return problems;
}

void write_whole(const fs::path& path, const std::string& bytes) {
  const std::string_view magic(rt::kProgramMagic, sizeof rt::kProgramMagic);
  if (fs::is_directory(path) ||
      (fs::exists(path) && !fs::is_empty(path) && !read_file(path).starts_with(magic))) {
    throw Error(Fault::usage, path.string() + " is in the way, and is no Program",
                "name another file with --out");
  }
  replace_file(path, bytes);
}

int export_program(const Arguments& all, const Options& options) {
  if (options.out.empty() && options.manifests.empty()) {
    throw Error(Fault::usage, "--out or --for is required", "see `forge export --help`");
  }
  Arguments arguments = each_library(all).at(0);
  // A project may ask for the loader, but that is part of a library alone.
  std::erase(arguments.library.with, package::kGraphDefLoader);
  LoadedLibrary library = load_library(arguments);
  const std::vector<package::WeightError> errors = measure_weight_errors(library);
  check_weight_errors(arguments, errors);
  const compiler::CompiledModel& model = library.compiled;

  std::vector<Problem> problems;
  for (const std::string& manifest : options.manifests) {
    append(problems, obstacles(manifest, arguments, model));
  }
  if (!problems.empty()) throw Error(Fault::model, std::move(problems));
  if (!options.out.empty()) write_whole(options.out, model.program);

  if (arguments.json) {
    Json json = ports_json(arguments.name, model);
    json["program"] = options.out.empty() ? Json() : Json(options.out);
    json["program_bytes"] = model.program.size();
    json["kernels"] = Json::array();
    for (const compiler::KernelUse& kernel : model.kernels) json["kernels"].push_back(kernel.name);
    json["runs_on"] = options.manifests;
    report_weight_errors(model, errors, json);
    print_json(json);
    return 0;
  }
  print_ports(model);
  for (const std::string& manifest : options.manifests) fmt::print("runs on  {}\n", manifest);
  if (!options.out.empty()) {
    fmt::print("program  {} ({})\n", options.out, byte_size_text(model.program.size()));
  }
  return 0;
}

}  // namespace

Subcommand export_command(Arguments& arguments) {
  const auto options = std::make_shared<Options>();
  return {
      .name = "export",
      .summary = "Write a model's Program alone, to update an app that has shipped",
      .examples = {"forge export --graph model.pb --out model.program",
                   "forge export --graph model.pb --for release/ios-arm64/manifest.json"},
      .flags = all_of({
          model_flags(arguments),
          {
              Flag("--out", &options->out, "FILE", "Where to write it"),
              Flag("--for", &options->manifests, "MANIFEST",
                   "Fail unless the library with this manifest.json can run it")
                  .greedy(),
              feed_flag(arguments),
          },
          program_flags(arguments),
      }),
      .run = [&arguments, options] { return export_program(arguments, *options); },
      .project_use = ProjectUse::one_library,
  };
}

}  // namespace forge::cli
