#include "cli/commands.h"
#include "cli/commands/lock.h"
#include "driver/compile_library.h"
#include "driver/open_workspace.h"
#include "driver/verifier.h"
#include "package/names.h"

namespace forge::cli {
namespace {

void verify_all(const Arguments& arguments, Verifier& verifier) {
  if (arguments.locked) const Lock refuses_drift(arguments, workspace_for(arguments));
  require_runners(arguments);
  const auto is_typed = [&](const char* flag) { return arguments.typed.contains(flag); };
  if (is_typed("--case") && !is_typed("--graph") && !is_typed("--model")) {
    for (const char* flag : {"--input", "--output", "--set", "--signature", "--checkpoint",
                             "--with", "--extra-ops", "--external-weights"}) {
      if (!is_typed(flag)) continue;
      throw Error(Fault::usage, std::string(flag) + " with --case needs --graph or --model",
                  "otherwise each case says which model it is for");
    }
    verifier.verify_loose_cases();
    return;
  }
  if (arguments.model.graph.empty()) {
    throw Error(Fault::usage, "there is nothing to verify",
                "pass --case DIR or --graph PATH, or write a forge.yaml with `forge init`");
  }
  for (Arguments& library : each_library(arguments)) {
    library.name = package::library_name(library.name, library.model.graph);
    const verify::Feeds feeds = read_feeds(library.model);
    const LoadedLibrary loaded = load_library(library, feeds);
    size_t index = 0;
    for (const Arguments& one : each_model(library)) {
      verifier.verify_model(one, subject_of(loaded.compiled, index, loaded.models[index], feeds));
      ++index;
    }
  }
}

int verify_and_report(const Arguments& arguments) {
  Verifier verifier(arguments);
  verifier.report_on([&] { verify_all(arguments, verifier); });
  if (arguments.json) {
    print_json(verifier.to_json());
  } else {
    verifier.print_summary();
  }
  return verifier.passed() ? 0 : static_cast<int>(Fault::model);
}

}  // namespace

Subcommand verify_command(Arguments& arguments) {
  Flags model = model_flags(arguments);
  model[0].is_required = false;  // a case names its own graph
  return {
      .name = "verify",
      .summary = "Check a model's results against recorded ones, or against the plain kernels",
      .examples = {"forge verify --case cases --target host,rpi --junit report.xml",
                   "forge verify --graph model.pb --target rpi"},
      .flags = all_of({
          model,
          library_flags(arguments),
          run_flags(arguments),
          verify_flags(arguments),
          {
              target_flag(arguments, "T[,T...]", "Check these targets' archives").key("targets"),
              update_flag(arguments),
              locked_flag(arguments),
          },
          builder_flags(arguments),
      }),
      .run = [&arguments] { return verify_and_report(arguments); },
      .project_use = ProjectUse::every_model,
  };
}

}  // namespace forge::cli
