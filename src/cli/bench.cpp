#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/execute.h"
#include "cli/load.h"
#include "cli/output.h"
#include "compiler/local_session.h"
#include "support/log.h"

namespace forge::cli {
namespace {

struct Options {
  int runs = 0;  // 0 for as many as fit in about a second
  bool profile = false;
};

constexpr int kProfiledRuns = 10;

void print_steps(const std::vector<compiler::StepTime>& steps) {
  fmt::print("\n{:>9}  {:<28} {:<22} {}\n", "min ms", "kernel", "output", "node");
  for (const compiler::StepTime& step : steps) {
    fmt::print("{:9.3f}  {:<28} {:<22} {}\n", step.milliseconds, step.kernel, step.shape,
               step.node);
  }
}

int bench(const Arguments& arguments, const Options& options) {
  const std::string target = single_target(arguments);
  const verify::Feeds feeds = read_feeds(arguments.model);
  const LoadedModel model = load_model(arguments.model, feeds);
  const std::vector<Array> inputs =
      verify::arrange_inputs(model.compiled.inputs, model.input_names, feeds, verify::Unfed::seed);
  package::RunResult result = execute(model.compiled, inputs, target, arguments,
                                      options.runs > 0 ? options.runs : package::kRunsForOneSecond);
  if (result.emulated)
    log::warning("these are an emulator's times, which say nothing of the device");
  std::vector<double>& times = result.run_ms;
  std::ranges::sort(times);
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;

  std::vector<compiler::StepTime> steps;
  if (options.profile) {
    compiler::LocalSession session(model.compiled, arguments.threads);
    session.set_inputs(inputs);
    steps = session.profile(kProfiledRuns);
  }

  if (!arguments.json) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      fmt::print("{}\n",
                 describe({model.compiled.inputs[i].name, inputs[i].dtype(), inputs[i].shape()}));
    }
    fmt::print("min {:.3f} ms, median {:.3f} ms ({} runs, threads: {}, {})\n", times.front(),
               median, times.size(), arguments.threads, result.runner);
    if (options.profile) print_steps(steps);
    return 0;
  }
  Json json = {{"target", target},
               {"runner", result.runner},
               {"emulated", result.emulated},
               {"threads", arguments.threads},
               {"runs", times.size()},
               {"min_ms", times.front()},
               {"median_ms", median}};
  for (const compiler::StepTime& step : steps) {
    json["steps"].push_back({{"node", step.node},
                             {"kernel", step.kernel},
                             {"output", step.shape},
                             {"min_ms", step.milliseconds}});
  }
  print_json(json);
  return 0;
}

}  // namespace

Subcommand bench_command(Arguments& arguments) {
  const auto options = std::make_shared<Options>();
  return {
      .name = "bench",
      .summary = "Time a model",
      .examples = {"forge bench --graph model.pb --input image=1x224x224x3 --target host",
                   "forge bench --graph model.pb --feed image=cat.npy --threads 2 --profile"},
      .flags = all_of({
          model_flags(arguments),
          run_flags(arguments),
          {
              Flag("--runs", &options->runs, "N", "Runs to time (default: a second's worth)")
                  .key("bench.runs")
                  .range(1),
              Flag("--profile", &options->profile, "", "Also time each step").excludes("--target"),
              target_flag(arguments, "T", "Time this target's archive"),
          },
          builder_flags(arguments),
      }),
      .run = [&arguments, options] { return bench(arguments, *options); },
  };
}

}  // namespace forge::cli
