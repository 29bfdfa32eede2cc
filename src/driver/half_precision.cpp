#include "driver/half_precision.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <utility>

#include "compiler/analysis/matmul_like.h"
#include "compiler/half/half_layers.h"
#include "compiler/half/half_precision.h"
#include "driver/execute.h"
#include "driver/precision_report.h"
#include "driver/samples.h"
#include "runtime/kernels/half/half_step.h"
#include "support/log.h"
#include "support/text.h"

namespace forge::driver {
namespace {

using compiler::Fallback;

const compiler::Pass& half_pass() {
  return compiler::find_pass("half-precision");
}

// This processor's own float16 arithmetic gives the same results as the emulation.
rt::CpuFeatures cpu_with_halves() {
  return rt::detect_cpu_features() | rt::CpuFeatures::emulated_fp16;
}

Graph scoring_graph(const Graph& graph) {
  std::set<ValueId> weights;
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) {
      if (compiler::as_matmul_like(graph, node)) weights.insert(node.inputs[1]);
    }
  });
  return verify::with_scores_as_outputs(graph, [&](ValueId id) { return weights.contains(id); });
}

// "'a', 'b', 'c' and 5 more"
std::string some_names(const Words& names) {
  constexpr size_t kMaxNamed = 3;
  const Words named(names.begin(), names.begin() + std::min(names.size(), kMaxNamed));
  const std::string text = "'" + join(named, "', '") + "'";
  return names.size() > kMaxNamed ? fmt::format("{} and {} more", text, names.size() - kMaxNamed)
                                  : text;
}

class HalfChooser {
 public:
  HalfChooser(const Graph& graph, size_t index, const ModelSpec& model)
      : graph_(graph),
        index_(index),
        model_(model),
        layers_(compiler::find_half_layers(graph)),
        chosen_(compiler::names_of_usable(layers_)) {}

  const Words& chosen() const { return chosen_; }
  Graph lowered_in_float32() const { return lowered(graph_, {}); }

  void measure(const Graph& exact, const verify::Samples& samples, package::Accuracy& accuracy) {
    const verify::RunOutputs expected = verify::run_samples(exact, samples);
    std::optional<verify::RunOutputs> actual = run_without_fallback(samples);
    const auto is_within_limit = [](const verify::OutputError& error) {
      return error.largest <= verify::kDefaultMaxError;
    };
    if (!model_.max_error &&
        !(actual &&
          std::ranges::all_of(verify::output_errors(*actual, expected), is_within_limit))) {
      report_float_layers(index_, model_, spare_layers(samples), accuracy);
      actual = run_without_fallback(samples);
    }
    if (!actual) {
      log::warning(
          "on these inputs, some numbers do not fit fp16, so each such run is made again in fp32, "
          "and is slower than with --precision fp32");
      actual = verify::run_samples(lowered(graph_, chosen_), samples, cpu_with_halves());
    }
    report_precision_errors(index_, model_, graph_, verify::output_errors(*actual, expected),
                            verify::count_runs(samples), accuracy);
  }

  void log_layers() const {
    std::map<std::string_view, Words> by_obstacle;
    for (const compiler::HalfLayer& layer : layers_) {
      if (!layer.obstacle.empty()) by_obstacle[layer.obstacle].push_back(layer.name);
    }
    for (const auto& [obstacle, names] : by_obstacle) {
      log::info(fmt::format("{} {} stays fp32, as {}", names.size() == 1 ? "the layer" : "each of",
                            some_names(names), obstacle));
    }
    const std::string model = model_.name.empty() ? "the model" : model_.name;
    if (chosen_.empty()) {
      log::info(
          fmt::format("no layer of {} can compute in fp16, so --precision changes nothing", model));
    } else {
      log::info(fmt::format("fp16 serves {} of the {} layers of {}", chosen_.size(), layers_.size(),
                            model));
    }
  }

 private:
  Graph lowered(Graph graph, const Words& layers, Fallback fallback = Fallback::to_float32) const {
    compiler::Options options = model_.compiler_options();
    options.weights = compiler::Weights::f32;  // until it is known what rounding them costs
    compiler::compute_in_halves(graph, options.goal, layers, fallback);
    compiler::lower_after(graph, options, half_pass(), compiler::pipeline().back());
    return graph;
  }

  std::optional<verify::RunOutputs> run_without_fallback(const verify::Samples& samples) const {
    try {
      return verify::run_samples(lowered(graph_, chosen_, Fallback::none), samples,
                                 cpu_with_halves());
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  // Takes the fewest layers from those chosen that keep the outputs within the limit, and gives
  // them. An overflow counts as an infinite error.
  Words spare_layers(const verify::Samples& samples) {
    const Graph scoring = scoring_graph(graph_);
    const verify::RunOutputs expected = verify::run_samples(lowered(scoring, {}), samples);
    const auto error_with = [&](const Words& layers) {
      return verify::worst_error(lowered(scoring, layers, Fallback::none), samples, expected,
                                 cpu_with_halves())
          .largest;
    };
    const auto without = [&](std::span<const size_t> spared) {
      Words rest = chosen_;
      for (const size_t layer : spared) std::erase(rest, chosen_[layer]);
      return rest;
    };
    if (error_with(chosen_) <= verify::kDefaultMaxError) return {};
    std::vector<double> costs;
    for (const std::string& layer : chosen_) costs.push_back(error_with({layer}));
    const Words rest = without(verify::fewest_layers_to_spare(costs, [&](auto spared) {
      return error_with(without(spared)) <= verify::kDefaultMaxError;
    }));
    Words spared = std::exchange(chosen_, rest);
    std::erase_if(spared, [&](const std::string& layer) { return contains(rest, layer); });
    return spared;
  }

  const Graph& graph_;
  size_t index_;
  const ModelSpec& model_;
  std::vector<compiler::HalfLayer> layers_;
  Words chosen_;
};

}  // namespace

void lower_in_halves(Graph& graph, const compiler::Options& options, const ModelToLower& model,
                     package::Accuracy& accuracy, const compiler::Pass& last) {
  if (&last < &half_pass()) return compiler::lower_through(graph, options, last);
  compiler::Options in_float32 = options;
  in_float32.precision = compiler::Precision::f32;
  compiler::lower_through(graph, in_float32, half_pass());

  HalfChooser chooser(graph, model.index, model.spec);
  const Graph exact = chooser.lowered_in_float32();
  try {
    chooser.measure(exact,
                    measuring_samples(exact, model.spec, model.input_names, model.library_inputs),
                    accuracy);
  } catch (const Error& error) {
    if (model.spec.has_samples()) throw;
    log::warning(fmt::format("the error of fp16 arithmetic is unknown, as {}; pass --feed",
                             error.problems().front().message));
  }
  chooser.log_layers();
  compiler::compute_in_halves(graph, options.goal, chooser.chosen());
  compiler::lower_after(graph, options, half_pass(), last);
}

bool used_halves(const package::RunResult& run) {
  if (run.runner_name == kInProcess) return rt::computes_halves(rt::detect_cpu_features());
  // Every later path has float16 too.
  return contains(run.held_paths, "fp16") && run.path != "base";
}

void log_half_fallback(const compiler::CompiledModel& library, const package::RunResult& run) {
  if (!library.computes_in_halves() || used_halves(run)) return;
  log::info(
      "this processor has no fp16 arithmetic, so the model ran in fp32; for the results of one "
      "that has, pass --target linux-arm64 --cpu cortex-a76");
}

}  // namespace forge::driver
