#include "driver/execute.h"

#include "builder/runner/runner.h"
#include "driver/open_workspace.h"
#include "package/names.h"

namespace forge::cli {
namespace {

std::string read_update(const std::string& path) {
  if (path.empty()) return {};
  std::string bytes = read_file(path);
  if (bytes.empty()) throw Error(Fault::model, path + " is empty", "export or copy it again");
  return bytes;
}

}  // namespace

std::string single_target(const Arguments& arguments) {
  if (arguments.targets.size() > 1) {
    throw Error(Fault::usage, "this command takes one --target", "run it once for each");
  }
  return arguments.targets.empty() ? kInProcess : arguments.targets[0];
}

void require_runner(const std::string& target, const Arguments& arguments) {
  if (target != kInProcess) {
    builder::find_runner(workspace_for(arguments).registry.profile(target),
                         arguments.runner.of(target).text);
  } else if (!arguments.update.empty()) {
    throw Error(Fault::usage, "--update needs a --target", "it is an archive that loads the file");
  } else if (arguments.typed.contains("--runner")) {
    throw Error(Fault::usage, "--runner needs a --target",
                "without one, forge runs the model itself");
  }
}

package::RunResult execute(const compiler::CompiledModel& model, const std::vector<Array>& inputs,
                           const std::string& target, const Arguments& arguments,
                           const Execution& how) {
  if (target != kInProcess) {
    const std::string& graph = arguments.model.graph;  // a case has none
    const builder::Workspace workspace = workspace_for(arguments);
    return package::run_archive(
        workspace, workspace.registry.profile(target), model,
        {.name = package::library_name(arguments.name, graph.empty() ? "model" : graph),
         .runner = arguments.runner.of(target).text,
         .inputs = inputs,
         .threads = arguments.threads,
         .timed_runs = how.timed_runs,
         .seed = how.seed,
         .update = read_update(arguments.update)});
  }

  require_runner(target, arguments);
  inspect::LocalSession session(
      model,
      {.threads = arguments.threads, .seed = how.seed, .oversubscribes = how.oversubscribes});
  session.set_inputs(inputs);
  session.run();
  package::RunResult result{session.outputs(), {}, kInProcess, kInProcess};
  const auto wants_more = [&](double total_ms) {
    const auto done = static_cast<int>(result.run_ms.size());
    return how.timed_runs == package::kRunsForOneSecond ? done < 3 || total_ms < 1000
                                                        : done < how.timed_runs;
  };
  double total_ms = 0;
  while (wants_more(total_ms)) total_ms += result.run_ms.emplace_back(session.run());
  return result;
}

}  // namespace forge::cli
