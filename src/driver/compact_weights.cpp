#include "driver/compact_weights.h"

#include <fmt/format.h>

#include "driver/samples.h"
#include "support/log.h"
#include "verify/weight_budget.h"

namespace forge::driver {
namespace {

using compiler::Weights;
using verify::kDefaultMaxError;

const char* wider_hint(Weights weights) {
  if (weights == Weights::i4) return "try --weights int8, or ";
  return weights == Weights::i8 ? "try --weights fp16, or " : "";
}

class Rounder {
 public:
  Rounder(Graph& graph, size_t index, const ModelSpec& model, Rounding& result)
      : graph_(graph),
        index_(index),
        model_(model),
        result_(result),
        plan_(compiler::find_weights(graph, !model.uses_older_kernels)) {
    // Seeded inputs excite an outlier too, and its effect then hides the loss of all the rest.
    const bool spares_outliers = may_widen() && !model.has_samples();
    for (compiler::StoredWeights& stored : plan_) {
      stored.format = nearest_format(graph, stored, model_.weights);
      if (spares_outliers && is_integer(stored.format) && has_outliers(graph, stored)) {
        stored.format = nearest_format(graph, stored, Weights::f16);
      }
    }
  }

  void measure(const verify::Samples& samples) {
    if (may_widen()) verify::widen_to_limit(graph_, samples, kDefaultMaxError, plan_);
    const std::vector<verify::OutputError> errors = verify::output_errors(
        verify::run_with_weights(graph_, plan_, samples), verify::run_samples(graph_, samples));
    for (size_t i = 0; i < errors.size(); ++i) {
      const std::string& output = graph_.output_names[i];
      result_.errors.push_back({index_, output, errors[i].largest});
      log::info(fmt::format("{} weights move output '{}'{}{}", name_of(model_.weights), output,
                            of_model(),
                            errors[i].mismatch.empty()
                                ? fmt::format(" by {:.2g} of its largest value", errors[i].largest)
                                : ": " + errors[i].mismatch));
    }
  }

  void apply() {
    for (const compiler::StoredWeights& stored : plan_) {
      const Weights nearest = nearest_format(graph_, stored, model_.weights);
      if (stored.format == nearest) continue;
      result_.wider_layers.push_back({index_, stored.node, stored.format});
      log::info(fmt::format("the weights of '{}'{} stay {}, as {} would cost too much accuracy",
                            stored.node, of_model(), name_of(stored.format), name_of(nearest)));
    }
    compiler::compress_weights(graph_, plan_);
  }

 private:
  bool may_widen() const { return !model_.max_error; }
  std::string of_model() const { return model_.name.empty() ? "" : " of " + model_.name; }

  Graph& graph_;
  size_t index_;
  const ModelSpec& model_;
  Rounding& result_;
  verify::WeightPlan plan_;
};

}  // namespace

Rounding round_weights(std::vector<compiler::Part>& parts, const std::vector<ModelSpec>& models,
                       const std::vector<InputNames>& input_names) {
  Rounding result;
  size_t next_index = 0;
  for (compiler::Part& part : parts) {
    // The graphdef-loader's copy of a model holds no weights.
    if (!part.graph.source_nodes.empty()) continue;
    const size_t index = next_index++;
    const ModelSpec& model = models[index];
    if (model.weights == Weights::f32) continue;
    if (std::ranges::any_of(part.graph.values,
                            [](const Value& v) { return v.quantization.has_value(); })) {
      log::info(fmt::format(
          "{} is quantized already, and --weights {} {}", part.graph.source, name_of(model.weights),
          compiler::find_weights(part.graph).empty() ? "changes nothing"
                                                     : "changes only its float32 weights"));
    }
    Rounder rounder(part.graph, index, model, result);
    try {
      rounder.measure(measuring_samples(part.graph, model, input_names[index], inputs_of(parts)));
    } catch (const Error& error) {
      if (model.has_samples()) throw;
      log::warning(fmt::format("the error of the {} weights is unknown, as {}; pass --feed",
                               name_of(model.weights), error.problems().front().message));
    }
    rounder.apply();
  }
  return result;
}

void check_weight_errors(const LibrarySpec& library,
                         const std::vector<package::WeightError>& errors) {
  std::vector<Problem> problems;
  for (size_t i = 0; i < library.models.size(); ++i) {
    const ModelSpec& model = library.models[i];
    if (!model.max_error || model.weights == Weights::f32) continue;
    const std::string graph = model.selection.graph.string();
    if (std::ranges::count(errors, i, &package::WeightError::model) == 0) {
      problems.push_back({graph + ": --max-error cannot be checked on seeded inputs",
                          "pass real ones with --feed NAME=FILE"});
    }
    for (const auto& [index, output, error] : errors) {
      if (index != i || error <= *model.max_error) continue;
      problems.push_back(
          {fmt::format("{}: {} weights move output '{}' by {:.2g}, which is over --max-error {}",
                       graph, name_of(model.weights), output, error, *model.max_error),
           fmt::format(
               "{}use --weights fp32; without --max-error, the layers that move an output by "
               "more than {} stay wider",
               wider_hint(model.weights), kDefaultMaxError)});
    }
  }
  if (!problems.empty()) throw Error(Fault::model, std::move(problems));
}

}  // namespace forge::driver
