#include <fmt/core.h>

#include <functional>

#include "cli/commands.h"
#include "cli/execute.h"
#include "cli/load.h"
#include "cli/output.h"

namespace forge::cli {
namespace {

struct Options {
  Words cases;
};

// Checks subjects one by one. One that fails does not stop the rest, but a missing tool does.
class Verifier {
 public:
  explicit Verifier(const Arguments& arguments)
      : arguments_(arguments), targets_(arguments.targets) {
    if (targets_.empty()) targets_ = {kInProcess};
  }

  void verify(const std::string& subject, const std::function<verify::Trial()>& load) {
    std::optional<verify::Trial> trial;
    for (const std::string& target : targets_) {
      Json result = {
          {"case", subject}, {"target", target}, {"passed", true}, {"outputs", Json::array()}};
      try {
        if (!trial) trial = load();
        compare(*trial, execute(trial->model, trial->inputs, target, arguments_), result);
      } catch (const Error& error) {
        if (error.fault() != Fault::model) throw;
        result["passed"] = false;
        result["error"] = error.what();
      }
      if (!result["passed"]) ++failures_;
      if (!arguments_.json) print(result);
      results_.push_back(std::move(result));
    }
  }

  int finish() const {
    if (arguments_.json) {
      print_json({{"passed", failures_ == 0}, {"results", results_}});
    } else {
      fmt::print("{} of {} match\n", results_.size() - failures_, results_.size());
    }
    return failures_ == 0 ? 0 : static_cast<int>(Fault::model);
  }

 private:
  static void compare(const verify::Trial& trial, const package::RunResult& run, Json& result) {
    result["runner"] = run.runner;
    for (size_t i = 0; i < trial.expected.size(); ++i) {
      const auto comparison = verify::compare(run.outputs[i], trial.expected[i], trial.tolerance);
      result["outputs"].push_back({{"name", trial.model.outputs[i].name},
                                   {"passed", comparison.passed},
                                   {"error", comparison.error},
                                   {"message", comparison.message}});
      if (!comparison.passed) result["passed"] = false;
    }
  }

  static void print(const Json& result) {
    const std::string target = result["target"];
    const std::string runner = result.value("runner", target);
    fmt::print("{} {} ({})\n", result["passed"] ? "ok  " : "FAIL",
               result["case"].get<std::string>(),
               runner == target ? target : target + ", " + runner);
    if (result.contains("error")) fmt::print("     {}\n", result["error"].get<std::string>());
    for (const Json& output : result["outputs"]) {
      fmt::print("     {}: {}\n", output["name"].get<std::string>(),
                 output["message"].get<std::string>());
    }
  }

  const Arguments& arguments_;
  std::vector<std::string> targets_;
  Json results_ = Json::array();
  size_t failures_ = 0;
};

int verify_all(const Arguments& arguments, const Options& options) {
  if (options.cases.empty() && arguments.model.graph.empty()) {
    throw Error(Fault::usage, "there is nothing to verify", "pass --case DIR or --graph PATH");
  }
  Verifier verifier(arguments);
  for (const std::string& folder : options.cases) {
    verifier.verify(folder, [&] { return verify::load_case(folder); });
  }
  if (options.cases.empty()) {
    const verify::Feeds feeds = read_feeds(arguments.model);
    verify::Trial trial = verify::against_reference(to_selection(arguments.model, feeds), feeds);
    verifier.verify(arguments.model.graph, [&] { return std::move(trial); });
  }
  return verifier.finish();
}

}  // namespace

Subcommand verify_command(Arguments& arguments) {
  const auto options = std::make_shared<Options>();
  Flags model = model_flags(arguments);
  model[0].is_required = false;  // a case names its own graph
  return {
      .name = "verify",
      .summary = "Check a model's results against recorded ones, or against the plain kernels",
      .examples = {"forge verify --case cases/cat cases/dog --target host,rpi",
                   "forge verify --graph model.pb --target rpi"},
      .flags = all_of({
          model,
          run_flags(arguments),
          {
              Flag("--case", &options->cases, "DIR", "Folders with a case.json")
                  .greedy()
                  .excludes("--graph"),
              target_flag(arguments, "T[,T...]", "Check these targets' archives"),
          },
          builder_flags(arguments),
      }),
      .run = [&arguments, options] { return verify_all(arguments, *options); },
  };
}

}  // namespace forge::cli
