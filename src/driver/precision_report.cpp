#include "driver/precision_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/compact_weights.h"
#include "support/log.h"

namespace forge::driver {
namespace {

std::string within_library(const ModelSpec& model) {
  return model.name.empty() ? "" : " of " + model.name;
}

std::string describe_error(const verify::OutputError& error, size_t sample_count) {
  if (!error.mismatch.empty()) return ": " + error.mismatch;
  if (sample_count == 1) return fmt::format(" by {:.2g} of its largest value", error.largest);
  return fmt::format(" by {:.2g} of its largest value on average, and by {:.2g} in the worst of {}",
                     error.mean, error.largest, fmt::format("{} samples", sample_count));
}

}  // namespace

void report_precision_errors(size_t index, const ModelSpec& model, const Graph& graph,
                             const std::vector<verify::OutputError>& errors, size_t sample_count,
                             package::Accuracy& accuracy) {
  for (size_t i = 0; i < errors.size(); ++i) {
    const std::string& output = graph.output_names[i];
    accuracy.precision_errors.push_back(
        {index, output, errors[i].largest, errors[i].mean, sample_count});
    log::info(fmt::format("{} arithmetic moves output '{}'{}{}", name_of(model.precision), output,
                          within_library(model), describe_error(errors[i], sample_count)));
  }
}

void report_float_layers(size_t index, const ModelSpec& model, const Words& nodes,
                         package::Accuracy& accuracy) {
  for (const std::string& node : nodes) {
    accuracy.float_layers.push_back({index, node});
    log::info(fmt::format("the layer '{}'{} stays fp32, as {} would cost too much accuracy", node,
                          within_library(model), name_of(model.precision)));
  }
}

void check_accuracy(const LibrarySpec& library, const package::Accuracy& accuracy) {
  std::vector<Problem> problems;
  for (size_t i = 0; i < library.models.size(); ++i) {
    const ModelSpec& model = library.models[i];
    if (!model.max_error || model.precision == compiler::Precision::f32) continue;
    const std::string graph = model.selection.graph.string();
    if (model.precision == compiler::Precision::f16 &&
        std::ranges::count(accuracy.precision_errors, i, &package::PrecisionError::model) == 0) {
      problems.push_back({graph + ": --max-error cannot be checked on seeded inputs",
                          "pass real ones with --feed NAME=FILE or --calibrate PATH"});
    }
    for (const package::PrecisionError& found : accuracy.precision_errors) {
      if (found.model != i || found.error <= *model.max_error) continue;
      problems.push_back(
          {fmt::format(
               "{}: {} arithmetic moves output '{}' by {:.2g}, which is over --max-error {}", graph,
               name_of(model.precision), found.output, found.error, *model.max_error),
           fmt::format("use --precision {}; without --max-error, the layers that move an output "
                       "too far stay fp32",
                       model.precision == compiler::Precision::i8 ? "fp16 or fp32" : "fp32")});
    }
  }
  if (!problems.empty()) throw Error(Fault::model, std::move(problems));
  check_weight_errors(library, accuracy.weight_errors);
}

}  // namespace forge::driver
