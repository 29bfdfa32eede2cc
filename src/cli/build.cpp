#include "package/build.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/load.h"
#include "cli/open_model.h"
#include "cli/output.h"
#include "cli/workspace.h"
#include "support/byte_size.h"

namespace forge::cli {
namespace {

struct Options {
  std::string out;
  std::string max_size;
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
                                 {"sbom", package.sbom.string()},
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
  package::BuildRequest request = {.targets = arguments.targets,
                                   .model_path = arguments.model.graph,
                                   .name = arguments.name,
                                   .out = options.out};
  if (!options.max_size.empty()) request.max_size = parse_byte_size(options.max_size, "--max-size");
  const builder::Workspace workspace = workspace_for(arguments);
  const package::Build build(workspace, request);
  package::Model model = open_model(workspace, arguments.model);
  const std::vector<Package> packages = build.write(model);
  if (arguments.json) {
    print_json(report(build.name(), model.outline(), packages));
  } else {
    print_text(model.outline(), packages);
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
              Flag("--max-size", &options->max_size, "SIZE",
                   "Fail if an archive is larger than this, such as 15MB")
                  .key("max_size"),
          },
          builder_flags(arguments),
      }),
      .run = [&arguments, options] { return build(arguments, *options); },
  };
}

}  // namespace forge::cli
