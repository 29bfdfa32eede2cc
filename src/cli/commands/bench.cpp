#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/output.h"
#include "driver/compile_library.h"
#include "driver/execute.h"
#include "inspect/local_session.h"
#include "support/log.h"

namespace forge::cli {
namespace {

struct BenchFlags {
  int runs = 0;  // 0 for as many as fit in about a second
  bool profile = false;
};

constexpr int kProfiledRuns = 10;

// What bench finds out. Of a target's archive, it knows only `result`.
struct Findings {
  package::RunResult result;  // with its times sorted
  double create_ms = 0;
  double first_run_ms = 0;  // which plans
  inspect::MemoryUse memory;
  std::vector<inspect::StepTime> steps;

  bool is_in_process() const { return result.runner == kInProcess; }
  double median_ms() const {
    const std::vector<double>& times = result.run_ms;
    return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  }
};

double gflops(const inspect::StepTime& step) {
  return step.milliseconds > 0 ? 2e-6 * step.cost.macs / step.milliseconds : 0;
}

// The columns that a step shares with the totals.
std::string figures(const inspect::StepTime& step) {
  return fmt::format("{:9.4f} {:>8} {:>9.1f} {:>6}", step.milliseconds,
                     step.cost.macs > 0 ? fmt::format("{:.1f}", gflops(step)) : "",
                     step.cost.bytes / 1000, step.calls);
}

// The slowest first.
std::vector<inspect::StepTime> totals_by_kernel(const std::vector<inspect::StepTime>& steps) {
  std::vector<inspect::StepTime> totals;
  for (const inspect::StepTime& step : steps) {
    auto total = std::ranges::find(totals, step.kernel, &inspect::StepTime::kernel);
    if (total == totals.end()) total = totals.emplace(totals.end());
    total->kernel = step.kernel;
    total->calls += step.calls;
    total->milliseconds += step.milliseconds;
    total->cost.macs += step.cost.macs;
    total->cost.bytes += step.cost.bytes;
  }
  std::ranges::sort(totals, std::greater(), &inspect::StepTime::milliseconds);
  return totals;
}

void print_text(const Findings& found, int threads) {
  const std::vector<double>& times = found.result.run_ms;
  fmt::print("min {:.3f} ms, median {:.3f} ms ({} runs, threads: {}, {})\n", times.front(),
             found.median_ms(), times.size(), threads, found.result.runner);
  if (!found.is_in_process()) return;
  fmt::print("create {:.3f} ms, first run {:.3f} ms\n", found.create_ms, found.first_run_ms);
  const inspect::MemoryUse& memory = found.memory;
  fmt::print("arena {} bytes, of {} that the session holds\n", memory.arena, memory.held);
  fmt::print("live at once: {} bytes of tensors, {} with scratch memory\n", memory.live.tensors,
             memory.live.with_scratch);
  if (found.steps.empty()) return;

  fmt::print("\n{:>9} {:>8} {:>9} {:>6}  {:<28} {:<22} {}\n", "min ms", "GFLOP/s", "kB moved",
             "calls", "kernel", "output", "node");
  for (const inspect::StepTime& step : found.steps) {
    fmt::print("{}  {:<28} {:<22} {}\n", figures(step), step.kernel, step.shape, step.node);
  }
  fmt::print("\nfor each kernel:\n");
  for (const inspect::StepTime& total : totals_by_kernel(found.steps)) {
    fmt::print("{}  {}\n", figures(total), total.kernel);
  }
}

Json findings_json(const Findings& found, const std::string& target, int threads) {
  Json json = {{"target", target},
               {"runner", found.result.runner},
               {"runner_name", found.result.runner_name},
               {"emulated", found.result.emulated},
               {"threads", threads},
               {"runs", found.result.run_ms.size()},
               {"min_ms", found.result.run_ms.front()},
               {"median_ms", found.median_ms()}};
  if (found.is_in_process()) {
    json["create_ms"] = found.create_ms;
    json["first_run_ms"] = found.first_run_ms;
    json["arena_bytes"] = found.memory.arena;
    json["live_bytes"] = found.memory.live.tensors;
    json["live_bytes_with_scratch"] = found.memory.live.with_scratch;
    json["session_bytes"] = found.memory.held;
  }
  for (const inspect::StepTime& step : found.steps) {
    json["steps"].push_back({{"node", step.node},
                             {"kernel", step.kernel},
                             {"output", step.shape},
                             {"calls", step.calls},
                             {"min_ms", step.milliseconds},
                             {"multiplies", static_cast<uint64_t>(step.cost.macs)},
                             {"gflops", gflops(step)},
                             {"bytes_moved", static_cast<uint64_t>(step.cost.bytes)}});
  }
  return json;
}

int bench(const Arguments& arguments, const BenchFlags& options) {
  const std::string target = single_target(arguments);
  const verify::Feeds feeds = read_feeds(arguments.model);
  const LoadedLibrary model = load_library(arguments, feeds);
  const std::vector<Array> inputs = verify::arrange_inputs(
      model.compiled.inputs, model.models[0].input_names, feeds, verify::Unfed::seed);

  Findings found;
  found.result =
      execute(model.compiled, inputs, target, arguments,
              {.timed_runs = options.runs > 0 ? options.runs : package::kRunsForOneSecond,
               .oversubscribes = false});
  if (found.result.emulated) log::warning(package::kEmulatorNote);
  std::ranges::sort(found.result.run_ms);

  if (found.is_in_process()) {
    inspect::LocalSession session(model.compiled, arguments.threads);
    session.set_inputs(inputs);
    found.create_ms = session.create_milliseconds();
    found.first_run_ms = session.run();
    found.memory = session.memory_use();
    if (options.profile) found.steps = session.profile(kProfiledRuns);
  }

  if (arguments.json) {
    print_json(findings_json(found, target, arguments.threads));
    return 0;
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    fmt::print("{}\n",
               describe({model.compiled.inputs[i].name, inputs[i].dtype(), inputs[i].shape()}));
  }
  print_text(found, arguments.threads);
  return 0;
}

}  // namespace

Subcommand bench_command(Arguments& arguments) {
  const auto options = std::make_shared<BenchFlags>();
  return {
      .name = "bench",
      .summary = "Time a model",
      .examples = {"forge bench --graph model.pb --input image=1x224x224x3 --target host",
                   "forge bench --graph model.pb --feed image=cat.npy --threads 2 --profile"},
      .flags = all_of({
          model_flags(arguments),
          library_flags(arguments),
          run_flags(arguments),
          {
              Flag("--runs", &options->runs, "N", "Runs to time (default: a second's worth)")
                  .key("bench.runs")
                  .range(1),
              Flag("--profile", &options->profile, "",
                   "Also give each step's time, GFLOP/s and bytes moved")
                  .excludes("--target"),
              target_flag(arguments, "T", "Time this target's archive"),
          },
          builder_flags(arguments),
      }),
      .run = [&arguments, options] { return bench(arguments, *options); },
  };
}

}  // namespace forge::cli
