#include "cli/execute.h"

#include "compiler/local_session.h"
#include "package/names.h"

namespace forge::cli {

std::string single_target(const Arguments& arguments) {
  if (arguments.targets.size() > 1) {
    throw Error(Fault::usage, "this command takes one --target", "run it once for each");
  }
  return arguments.targets.empty() ? kInProcess : arguments.targets[0];
}

package::RunResult execute(const compiler::CompiledModel& model, const std::vector<Array>& inputs,
                           const std::string& target, const Arguments& arguments, int timed_runs) {
  if (target != kInProcess) {
    const std::string& graph = arguments.model.graph;  // a case has none
    return package::run_archive(model,
                                {.target = target,
                                 .name = package::library_name("", graph.empty() ? "model" : graph),
                                 .config_folders = arguments.config_folders,
                                 .jobs = arguments.jobs,
                                 .inputs = inputs,
                                 .threads = arguments.threads,
                                 .timed_runs = timed_runs});
  }

  compiler::LocalSession session(model, arguments.threads);
  session.set_inputs(inputs);
  session.run();
  package::RunResult result{session.outputs(), {}, kInProcess};
  const auto wants_more = [&](double total_ms) {
    const auto done = static_cast<int>(result.run_ms.size());
    return timed_runs == package::kRunsForOneSecond ? done < 3 || total_ms < 1000
                                                    : done < timed_runs;
  };
  for (double total_ms = 0; wants_more(total_ms); total_ms += result.run_ms.back()) {
    result.run_ms.push_back(session.run());
  }
  return result;
}

}  // namespace forge::cli
