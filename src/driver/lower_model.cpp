#include "driver/lower_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "driver/half_precision.h"
#include "driver/precision_report.h"
#include "driver/samples.h"
#include "support/log.h"
#include "verify/calibrator.h"

namespace forge::driver {
namespace {

constexpr size_t kMinSamples = 4;
constexpr size_t kAdvisedSamples = 32;
// A quarter of the samples is held out, up to so many. The runs of a stream are more alike.
constexpr size_t kMaxHeldOutSamples = 64;
constexpr size_t kMaxHeldOutRuns = 256;

// A copy would seem to be held out, and not be.
void drop_repeated_samples(verify::Samples& samples) {
  std::set<std::vector<std::string_view>> seen;
  verify::Samples distinct;
  for (const verify::SampleRuns& runs : samples) {
    std::vector<std::string_view> bytes;
    for (const std::vector<Array>& inputs : runs) {
      for (const Array& input : inputs) bytes.push_back(input.bytes());
    }
    if (seen.insert(bytes).second) distinct.push_back(runs);
  }
  samples = std::move(distinct);
}

verify::Samples enough_samples(const Graph& graph, const ModelToLower& model) {
  if (model.spec.calibration.empty()) {
    throw Error(Fault::usage, graph.source + ": --precision int8 needs samples of real inputs",
                "pass --calibrate with a folder of about 100 files that --feed takes, or with a "
                ".npy file that has them on its first axis; --weights int8 needs none");
  }
  verify::Samples samples =
      calibration_samples(graph, model.spec, model.input_names, model.library_inputs);
  drop_repeated_samples(samples);
  const size_t count = verify::count_runs(samples);
  const std::string found =
      fmt::format("--calibrate has {} distinct sample{}", count, count == 1 ? "" : "s");
  if (count < kMinSamples) {
    throw Error(Fault::usage,
                fmt::format("{}, and needs at least {}, as it holds some out to measure the error",
                            found, kMinSamples),
                "pass about 100 real inputs, as a folder of files or on a .npy file's first axis; "
                "a saved batch counts as one, so concatenate batches");
  }
  if (count < kAdvisedSamples)
    log::warning(found + ", so real inputs may exceed their ranges; about 100 are better");
  return samples;
}

bool has_float_recurrence(const Graph& graph) {
  return std::ranges::any_of(graph.main.nodes, [](const Node& node) {
    return is_one_of(node.op, {Op::Recurrence, Op::CudnnRnn, Op::BlockLstm, Op::While, Op::Case});
  });
}

// The session's message names a node, and not what it was fed.
template <typename Work>
auto on_samples(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.fault(),
                "the model fails on a sample of --calibrate: " + error.problems().front().message,
                "try the samples with `forge run --feed`, and leave out those that it refuses");
  }
}

void warn_of_layers_without_range(const Graph& graph, const Words& layers) {
  if (layers.empty()) return;
  log::warning(fmt::format(
      "{}: the layer '{}'{} cannot be int8, as the samples leave its input or its result all zero, "
      "or make it too small, too large or not finite",
      graph.source, layers[0],
      layers.size() > 1 ? fmt::format(", like {} more,", layers.size() - 1) : ""));
}

Graph quantized(const Graph& graph, const compiler::Options& options, const ModelToLower& model,
                package::Accuracy& accuracy) {
  verify::Calibrator calibrator(graph, options);
  if (has_float_recurrence(graph))
    log::info(graph.source + ": what is inside recurrent layers, loops and branches stays fp32");
  if (calibrator.layer_count() == 0) {
    log::warning(graph.source +
                 ": --precision int8 changes nothing, as it finds no convolution or matrix product "
                 "with float32 weights");
    return graph;
  }

  verify::Samples samples = enough_samples(graph, model);
  const size_t most = graph.variables.empty() ? kMaxHeldOutSamples : kMaxHeldOutRuns;
  const verify::Samples held_out =
      verify::take_runs(samples, std::min(verify::count_runs(samples) / 4, most));
  const size_t calibrated = on_samples([&] { return calibrator.calibrate(samples); });
  const std::vector<verify::OutputError> errors = on_samples([&] {
    if (!model.spec.max_error) calibrator.keep_to_limit(held_out, verify::kDefaultMaxError);
    return calibrator.errors(held_out);
  });
  warn_of_layers_without_range(graph, calibrator.layers_without_range());

  log::info(fmt::format("{}: {} of {} layers are int8, calibrated on {} samples", graph.source,
                        calibrator.integer_layer_count(), calibrator.layer_count(), calibrated));
  const Words float_layers = calibrator.float_layers();
  report_float_layers(model.index, model.spec, float_layers, accuracy);
  if (!float_layers.empty()) log::info("with --max-error X, no layer stays fp32 for its accuracy");
  report_precision_errors(model.index, model.spec, graph, errors, verify::count_runs(held_out),
                          accuracy);
  return calibrator.integer_graph();
}

}  // namespace

void lower_model(Graph& graph, const compiler::Options& options, const ModelToLower& model,
                 package::Accuracy& accuracy, const compiler::Pass& last) {
  if (options.precision == compiler::Precision::f16)
    return lower_in_halves(graph, options, model, accuracy, last);
  const compiler::Pass& before = compiler::last_pass_before_quantizing();
  if (options.precision != compiler::Precision::i8 || &last <= &before)
    return compiler::lower_through(graph, options, last);
  compiler::lower_through(graph, options, before);
  graph = quantized(graph, options, model, accuracy);
  compiler::lower_quantized(graph, options, last);
}

}  // namespace forge::driver
