#include <fmt/format.h>

#include "cli/commands.h"
#include "compiler/emit/update_interface.h"
#include "driver/weight_error.h"
#include "package/manifest.h"
#include "support/byte_size.h"
#include "support/log.h"
#include "support/scratch.h"
#include "support/text.h"

namespace forge::cli {
namespace {

struct ExportFlags {
  std::string out;
  Words manifests;
  bool any_interface = false;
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

// The app's code was written for what its header says.
void add_other_interfaces(const package::ShippedLibrary& library,
                          const compiler::CompiledModel& update, std::vector<Problem>& problems) {
  constexpr const char* kOrAny = "; if the app takes any inputs and outputs, pass --any-interface";
  for (const compiler::Interface& declared : library.models) {
    const compiler::Interface* model = compiler::counterpart(declared, update.models);
    if (model == nullptr) {
      problems.push_back(
          {fmt::format("it has a model '{}', and this Program has none", declared.name),
           std::string("export all the models of its forge.yaml") + kOrAny});
    } else if (!compiler::has_interface(*model, declared)) {
      problems.push_back(
          {fmt::format("the app was built for {}, and this is {}",
                       package::interface_text(declared), package::interface_text(*model)),
           std::string("give the model those names, types and shapes") + kOrAny});
    }
  }
}

const compiler::Interface* fitting_counterpart(const compiler::Interface& declared,
                                               const compiler::CompiledModel& update) {
  const compiler::Interface* model = compiler::counterpart(declared, update.models);
  return model != nullptr && compiler::has_interface(*model, declared) ? model : nullptr;
}

// For the libraries that bind an update by position.
void order_for_libraries(const Words& manifests, compiler::CompiledModel& update) {
  for (const std::string& manifest : manifests) {
    const package::ShippedLibrary library = package::read_manifest(manifest);
    if (library.binds_by_name) continue;
    for (const compiler::Interface& declared : library.models) {
      if (fitting_counterpart(declared, update) != nullptr) compiler::order_ports(update, declared);
    }
  }
}

void add_other_orders(const package::ShippedLibrary& library, const compiler::CompiledModel& update,
                      std::vector<Problem>& problems) {
  for (const compiler::Interface& declared : library.models) {
    const compiler::Interface* model = fitting_counterpart(declared, update);
    if (model == nullptr) continue;
    if (!compiler::has_same_order(*model, declared)) {
      problems.push_back({"it takes inputs and outputs by position, and these are in another order",
                          "export with --out and this --for alone, which gives them its order"});
    }
    if (&declared == library.models.data() && model != update.models.data()) {
      problems.push_back({"it takes the first model for its default",
                          fmt::format("put '{}' first in forge.yaml", declared.name)});
    }
  }
}

std::vector<Problem> obstacles(const std::string& manifest, const Arguments& arguments,
                               const ExportFlags& options, const compiler::CompiledModel& model) {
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
  if (!options.any_interface) add_other_interfaces(library, model, problems);
  if (!library.binds_by_name) add_other_orders(library, model, problems);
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

int export_program(const Arguments& all, const ExportFlags& options) {
  if (options.out.empty() && options.manifests.empty()) {
    throw Error(Fault::usage, "--out or --for is required", "see `forge export --help`");
  }
  Arguments arguments = each_library(all).at(0);
  // A project may ask for the loader, but that is part of a library alone.
  std::erase(arguments.library.with, package::kGraphDefLoader);
  LoadedLibrary library = load_library(arguments);
  const std::vector<package::WeightError>& errors = library.weight_errors;
  check_weight_errors(arguments, errors);
  compiler::CompiledModel& model = library.compiled;
  if (!options.out.empty()) order_for_libraries(options.manifests, model);

  std::vector<Problem> problems;
  for (const std::string& manifest : options.manifests) {
    append(problems, obstacles(manifest, arguments, options, model));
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
  const auto options = std::make_shared<ExportFlags>();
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
              Flag("--any-interface", &options->any_interface, "",
                   "With --for: the app sets any_interface, so inputs and outputs may differ"),
              feed_flag(arguments),
          },
          program_flags(arguments),
      }),
      .run = [&arguments, options] { return export_program(arguments, *options); },
      .project_use = ProjectUse::one_library,
  };
}

}  // namespace forge::cli
