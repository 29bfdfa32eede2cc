#include "cli/weight_error.h"

#include <fmt/format.h>

#include "compiler/local_session.h"
#include "support/log.h"
#include "verify/compare.h"

namespace forge::cli {
namespace {

std::vector<Array> run(const compiler::CompiledModel& model, const std::vector<Array>& inputs) {
  compiler::LocalSession session(model);
  session.set_inputs(inputs);
  session.run();
  return session.outputs();
}

// Among several models, each takes the feeds that it has an input for.
std::vector<Array> inputs_for(const verify::Subject& exact, const ModelArguments& arguments,
                              const compiler::CompiledModel& library) {
  verify::Feeds feeds;
  std::map<std::string, std::string> names;
  for (const auto& feed : read_feeds(arguments)) {
    const std::string& name = feed.first;
    const auto takes_it = [&](const auto& model) { return verify::has_port(model.inputs, name); };
    const bool is_anothers = !verify::has_port(exact.model.inputs, name) &&
                             std::ranges::any_of(library.models, takes_it);
    if (is_anothers) continue;
    names[name] = exact.model.inputs[exact.find_input(name, "--feed")].name;
    feeds.push_back(feed);
  }
  return verify::arrange_inputs(exact.model.inputs, names, feeds, verify::Unfed::seed);
}

void measure(const compiler::CompiledModel& compact, size_t index, const ModelArguments& arguments,
             std::vector<package::WeightError>& errors) {
  const verify::Subject exact =
      verify::load_subject(to_selection(arguments), {.goal = compile_options(arguments).goal});
  const std::vector<Array> inputs = inputs_for(exact, arguments, compact);
  const std::vector<Array> expected = run(exact.model, inputs);
  const std::vector<Array> actual = run(compact, inputs);
  for (size_t i = 0; i < actual.size(); ++i) {
    const std::string& output = compact.outputs[i].name;
    const verify::Comparison found =
        verify::compare(actual[i], expected[i], {.limit = HUGE_VAL, .covers_integers = true});
    // No limit covers another shape, or a new NaN.
    errors.push_back({index, output, found.passed ? found.error : HUGE_VAL});
    log::info(fmt::format("{} weights move output '{}'{}{}", arguments.weights, output,
                          arguments.name.empty() ? "" : " of " + arguments.name,
                          found.passed ? fmt::format(" by {:.2g} of its largest value", found.error)
                                       : ": " + found.message));
  }
}

}  // namespace

std::vector<package::WeightError> measure_weight_errors(LoadedLibrary& library) {
  std::vector<package::WeightError> errors;
  for (size_t i = 0; i < library.models.size(); ++i) {
    const ModelArguments& arguments = library.models[i].arguments;
    if (compile_options(arguments).weights == compiler::Weights::f32) continue;
    library.compiled.use(i);
    try {
      measure(library.compiled, i, arguments, errors);
    } catch (const Error& error) {
      if (!arguments.feeds.empty()) throw;
      log::warning(fmt::format("the error of the {} weights is unknown, as {}; pass --feed",
                               arguments.weights, error.problems().front().message));
    }
  }
  library.compiled.use(0);
  return errors;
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
           fmt::format("use --weights {}, or measure on real inputs with --feed",
                       model.weights == "int8" ? "fp16" : "fp32")});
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
}

}  // namespace forge::cli
