#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "driver/compile_library.h"
#include "driver/execute.h"
#include "package/manifest.h"
#include "support/log.h"
#include "support/scratch.h"
#include "verify/npy.h"

namespace forge::cli {
namespace {

struct RunFlags {
  std::string save;
  int seed = 0;
};

constexpr Dim kMaxElementsShown = 10;

std::string preview(const Array& array) {
  if (array.dtype() == DType::string || array.dtype() == DType::c64) return "";
  std::string text;
  for (Dim i = 0; i < std::min(array.count(), kMaxElementsShown); ++i) {
    text += fmt::format(" {:.6g}", array.number(i));
  }
  return array.count() > kMaxElementsShown ? text + " ..." : text;
}

int run(const Arguments& arguments, const RunFlags& options) {
  const std::string target = single_target(arguments);
  require_runner(target, arguments);
  const verify::Feeds feeds = read_feeds(arguments.model);
  const LoadedLibrary model = load_library(arguments, feeds);
  const std::vector<Array> inputs = verify::arrange_inputs(
      model.compiled.inputs, model.models[0].input_names, feeds, verify::Unfed::refuse);
  const package::RunResult result =
      execute(model.compiled, inputs, target, arguments,
              {.seed = static_cast<uint64_t>(options.seed), .oversubscribes = false});
  if (target != kInProcess) log::info(fmt::format("ran the {} archive {}", target, result.runner));
  if (result.emulated) log::info(package::kEmulatorNote);

  Json outputs = Json::array();
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    const Array& array = result.outputs[i];
    const compiler::Port port{model.compiled.outputs[i].name, array.dtype(), array.shape()};
    outputs.push_back(package::to_json(port));
    std::string detail = preview(array);
    if (!options.save.empty()) {
      const fs::path file = fs::path(options.save) / fmt::format("out{}.npy", i);
      replace_file(file, verify::to_npy(array));
      outputs.back()["file"] = file.string();
      detail = " " + file.string();
    }
    if (!arguments.json) fmt::print("{}:{}\n", describe(port), detail);
  }
  if (arguments.json) {
    Json json = {{"target", target},
                 {"runner", result.runner},
                 {"runner_name", result.runner_name},
                 {"emulated", result.emulated},
                 {"outputs", outputs}};
    if (target != kInProcess) json["archive_sha256"] = result.archive_sha256;
    print_json(json);
  }
  return 0;
}

}  // namespace

Subcommand run_command(Arguments& arguments) {
  const auto options = std::make_shared<RunFlags>();
  return {
      .name = "run",
      .summary = "Run a model once, and save its outputs",
      .examples = {"forge run --graph model.pb --feed image=cat.npy --save results",
                   "forge run --graph model.pb --feed image=cat.npy --save results --target rpi"},
      .flags = all_of({
          model_flags(arguments),
          library_flags(arguments),
          run_flags(arguments),
          {
              Flag("--save", &options->save, "DIR", "Where to write out0.npy, out1.npy..."),
              Flag("--seed", &options->seed, "N",
                   "For random ops that have none (default: new numbers each time)")
                  .range(1),
              target_flag(arguments, "T", "Build this target's archive and run that"),
              update_flag(arguments),
          },
          builder_flags(arguments),
      }),
      .run = [&arguments, options] { return run(arguments, *options); },
  };
}

}  // namespace forge::cli
