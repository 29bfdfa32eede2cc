#include "package/build.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/load.h"
#include "cli/output.h"

namespace forge::cli {
namespace {

struct Options {
  std::string out;
};

using package::Package;

Json report(const std::string& name, const compiler::CompiledModel& model,
            const std::vector<Package>& packages) {
  Json json = {{"name", name}, {"inputs", Json::array()}, {"outputs", Json::array()}};
  for (const compiler::Port& port : model.inputs) json["inputs"].push_back(to_json(port));
  for (const compiler::Port& port : model.outputs) json["outputs"].push_back(to_json(port));
  for (const Package& package : packages) {
    json["libraries"].push_back({{"target", package.target},
                                 {"folder", package.folder.string()},
                                 {"archive", package.archive.string()},
                                 {"header", package.header.string()},
                                 {"manifest", package.manifest.string()},
                                 {"archive_bytes", package.archive_bytes},
                                 {"code_bytes", package.code_bytes}});
  }
  return json;
}

void print_text(const compiler::CompiledModel& model, const std::vector<Package>& packages) {
  for (const compiler::Port& port : model.inputs) fmt::print("input    {}\n", describe(port));
  for (const compiler::Port& port : model.outputs) fmt::print("output   {}\n", describe(port));
  for (const Package& package : packages) {
    fmt::print("header   {}\n", package.header.string());
    fmt::print("library  {} ({:.0f} kB, of which {:.0f} kB is code; audit passed)\n",
               package.archive.string(), package.archive_bytes / 1e3, package.code_bytes / 1e3);
  }
}

int build(const Arguments& arguments, const Options& options) {
  const package::Build build({.targets = arguments.targets,
                              .config_folders = arguments.config_folders,
                              .jobs = arguments.jobs,
                              .model_path = arguments.model.graph,
                              .name = arguments.name,
                              .out = options.out});
  const LoadedModel model = load_model(arguments.model);
  const std::vector<Package> packages = build.write(model.compiled, model.files);
  if (arguments.json) {
    print_json(report(build.name(), model.compiled, packages));
  } else {
    print_text(model.compiled, packages);
  }
  return 0;
}

}  // namespace

Subcommand build_command(Arguments& arguments) {
  const auto options = std::make_shared<Options>();
  return {
      .name = "build",
      .summary = "Build and audit a static library for each target",
      .examples = {"forge build --target ios-arm64 --graph model.pb",
                   "forge build --target rpi,win-arm64 --graph model.pb --input image=1x224x224x3 "
                   "--name net"},
      .flags = all_of({
          model_flags(arguments),
          {
              target_flag(arguments, "T[,T...]", "What to build for; see `forge targets`")
                  .key("targets")
                  .required(),
              Flag("--name", &arguments.name, "N",
                   "The start of every C name (default: the model's)")
                  .key("name"),
              Flag("--out", &options->out, "DIR",
                   "Where to write each target's folder (default: out)")
                  .key("out")
                  .path(),
          },
          builder_flags(arguments),
      }),
      .run = [&arguments, options] { return build(arguments, *options); },
  };
}

}  // namespace forge::cli
