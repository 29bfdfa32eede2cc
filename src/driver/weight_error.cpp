#include "driver/weight_error.h"

#include <fmt/format.h>

#include "support/log.h"
#include "verify/compare.h"
#include "verify/weight_budget.h"

namespace forge::cli {
namespace {

using compiler::Weights;

// As a share of an output's largest value.
constexpr double kDefaultMaxError = 0.05;

const char* name_of(Weights format) {
  return format == Weights::f32 ? "fp32" : format == Weights::f16 ? "fp16" : "int8";
}

std::vector<compiler::Port> inputs_of(const Graph& graph) {
  return compiler::ports_of(graph, graph.input_names, graph.main.params);
}

// Among several models, each takes the feeds that it has an input for.
std::vector<Array> inputs_for(const Graph& graph, const LoadedModel& model,
                              const std::vector<compiler::Part>& library) {
  verify::Subject subject = {{}, {}, {}, model.input_names};
  subject.model.inputs = inputs_of(graph);
  verify::Feeds feeds;
  std::map<std::string, std::string> names;
  for (const auto& feed : read_feeds(model.arguments)) {
    const std::string& name = feed.first;
    const auto takes_it = [&](const compiler::Part& part) {
      return verify::has_port(inputs_of(part.graph), name);
    };
    const bool is_anothers =
        !verify::has_port(subject.model.inputs, name) && std::ranges::any_of(library, takes_it);
    if (is_anothers) continue;
    names[name] = subject.model.inputs[subject.find_input(name, "--feed")].name;
    feeds.push_back(feed);
  }
  return verify::arrange_inputs(subject.model.inputs, names, feeds, verify::Unfed::seed);
}

class Rounder {
 public:
  Rounder(Graph& graph, size_t index, const ModelArguments& arguments, Rounding& result)
      : graph_(graph),
        index_(index),
        arguments_(arguments),
        result_(result),
        wanted_(compile_options(arguments).weights),
        plan_(compiler::find_weights(graph)) {
    // Seeded inputs excite an outlier too, and its effect then hides the loss of all the rest.
    const bool spares_outliers = may_widen() && arguments.feeds.empty();
    for (compiler::StoredWeights& stored : plan_) {
      stored.format = nearest_format(graph, stored, wanted_);
      if (spares_outliers && stored.format == Weights::i8 && has_outliers(graph, stored)) {
        stored.format = nearest_format(graph, stored, Weights::f16);
      }
    }
  }

  void measure(const std::vector<Array>& inputs) {
    if (may_widen()) verify::widen_to_limit(graph_, inputs, kDefaultMaxError, plan_);
    const std::vector<Array> expected = verify::run_with_weights(graph_, {}, inputs);
    const std::vector<Array> actual = verify::run_with_weights(graph_, plan_, inputs);
    for (size_t i = 0; i < actual.size(); ++i) {
      const std::string& output = graph_.output_names[i];
      const verify::Comparison found =
          verify::compare(actual[i], expected[i], {.limit = HUGE_VAL, .covers_integers = true});
      // No limit covers another shape, or a new NaN.
      result_.errors.push_back({index_, output, found.passed ? found.error : HUGE_VAL});
      log::info(
          fmt::format("{} weights move output '{}'{}{}", arguments_.weights, output, of_model(),
                      found.passed ? fmt::format(" by {:.2g} of its largest value", found.error)
                                   : ": " + found.message));
    }
  }

  void apply() {
    for (const compiler::StoredWeights& stored : plan_) {
      const Weights nearest = nearest_format(graph_, stored, wanted_);
      if (stored.format == nearest) continue;
      result_.wider_layers.push_back({index_, stored.node, stored.format});
      log::info(fmt::format("the weights of '{}'{} stay {}, as {} would cost too much accuracy",
                            stored.node, of_model(), name_of(stored.format), name_of(nearest)));
    }
    compiler::compress_weights(graph_, plan_);
  }

 private:
  bool may_widen() const { return arguments_.max_error.empty(); }
  std::string of_model() const { return arguments_.name.empty() ? "" : " of " + arguments_.name; }

  Graph& graph_;
  size_t index_;
  const ModelArguments& arguments_;
  Rounding& result_;
  Weights wanted_;
  verify::WeightPlan plan_;
};

}  // namespace

Rounding round_weights(std::vector<compiler::Part>& parts, const std::vector<LoadedModel>& models) {
  Rounding result;
  size_t next_index = 0;
  for (compiler::Part& part : parts) {
    // The graphdef-loader's copy of a model holds no weights.
    if (!part.graph.source_nodes.empty()) continue;
    const size_t index = next_index++;
    const ModelArguments& arguments = models[index].arguments;
    if (compile_options(arguments).weights == Weights::f32) continue;
    Rounder rounder(part.graph, index, arguments, result);
    try {
      rounder.measure(inputs_for(part.graph, models[index], parts));
    } catch (const Error& error) {
      if (!arguments.feeds.empty()) throw;
      log::warning(fmt::format("the error of the {} weights is unknown, as {}; pass --feed",
                               arguments.weights, error.problems().front().message));
    }
    rounder.apply();
  }
  return result;
}

void check_weight_errors(const Arguments& library,
                         const std::vector<package::WeightError>& errors) {
  const std::vector<Arguments> models = each_model(library);
  std::vector<Problem> problems;
  for (size_t i = 0; i < models.size(); ++i) {
    const ModelArguments& model = models[i].model;
    if (model.max_error.empty()) continue;
    const double limit = parse_number(model.max_error, "--max-error");
    if (compile_options(model).weights == compiler::Weights::f32) continue;
    if (std::ranges::count(errors, i, &package::WeightError::model) == 0) {
      problems.push_back({model.graph + ": --max-error cannot be checked on seeded inputs",
                          "pass real ones with --feed NAME=FILE"});
    }
    for (const auto& [index, output, error] : errors) {
      if (index != i || error <= limit) continue;
      problems.push_back(
          {fmt::format("{}: {} weights move output '{}' by {:.2g}, which is over --max-error {}",
                       model.graph, model.weights, output, error, model.max_error),
           fmt::format(
               "{}use --weights fp32; without --max-error, the layers that move an output by "
               "more than {} stay wider",
               model.weights == "int8" ? "try --weights fp16, or " : "", kDefaultMaxError)});
    }
  }
  if (!problems.empty()) throw Error(Fault::model, std::move(problems));
}

void report_weight_errors(const compiler::CompiledModel& library,
                          const std::vector<package::WeightError>& errors, Json& report) {
  for (const auto& [model, output, error] : errors) {
    report["weight_errors"].push_back(
        {{"model", library.models[model].name}, {"output", output}, {"error", error}});
  }
  for (const auto& [model, node, weights] : library.wider_layers) {
    report["wider_layers"].push_back(
        {{"model", library.models[model].name}, {"node", node}, {"weights", name_of(weights)}});
  }
}

}  // namespace forge::cli
