#include "verify/trial.h"

#include <fmt/format.h>

#include "inspect/step_graph.h"
#include "support/log.h"
#include "verify/detections.h"
#include "verify/rough_inputs.h"
#include "verify/stream.h"
#include "verify/top_k.h"

namespace forge::verify {
namespace {

std::vector<Array> arrange(const Subject& subject, const Feeds& feeds, const std::string& place,
                           Unfed unfed) {
  std::map<std::string, std::string> names;
  for (const auto& [name, array] : feeds) {
    names[name] = subject.inputs()[subject.find_input(name, place)].name;
  }
  return arrange_inputs(subject.inputs(), names, feeds, unfed);
}

std::vector<Array> inputs_of(const Feeds& inputs, const Subject& subject,
                             const std::string& place) {
  try {
    return arrange(subject, inputs, place, Unfed::refuse);
  } catch (const Error& error) {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) {
      if (!problem.message.starts_with(place)) problem.message.insert(0, place + ": ");
      if (problem.hint.starts_with("pass --feed")) problem.hint = "add it to the case's inputs";
    }
    throw Error(error.fault(), std::move(problems));
  }
}

// By output; of no type for one that is left out.
std::vector<Array> expected_of(const Feeds& outputs, const Subject& subject, const Rules& rules,
                               const std::string& place) {
  std::vector<Array> expected(subject.outputs().size());
  for (const auto& [name, array] : outputs) {
    const size_t output = subject.find_output(name, place);
    if (expected[output].dtype() != DType::invalid) {
      throw Error(Fault::usage, fmt::format("{}: output '{}' is given twice", place, name));
    }
    expected[output] = array;
  }
  if (!rules.detections) return expected;
  for (const size_t output : rules.detections->outputs()) {
    if (expected[output].dtype() != DType::invalid) continue;
    throw Error(Fault::usage,
                fmt::format("{}: the detections need output '{}', which the case lacks", place,
                            subject.outputs()[output].name));
  }
  return expected;
}

// An input that the stream leaves out has the case's own value in every run.
Stream stream_of(const Case& recorded, const Subject& subject, const Rules& rules) {
  const std::string place = recorded.file.string() + ", in the stream";
  Feeds constant = recorded.inputs;
  for (const auto& streamed : recorded.stream_inputs) {
    const size_t input = subject.find_input(streamed.first, place);
    std::erase_if(constant,
                  [&](const auto& feed) { return subject.find_input(feed.first, place) == input; });
  }
  Stream stream = {{}, expected_of(recorded.stream_outputs, subject, rules, place)};
  for (Dim run = 0; run < recorded.stream_outputs.front().second.shape()[0]; ++run) {
    Feeds feeds = constant;
    for (const auto& [name, runs] : recorded.stream_inputs) {
      feeds.emplace_back(name, run_of(runs, run));
    }
    stream.inputs.push_back(inputs_of(feeds, subject, place));
  }
  return stream;
}

Comparison compare_output(const Array& actual, const Array& expected, const OutputRule& rule,
                          const std::string& name) {
  if (rule.top_k == 0) return compare(actual, expected, rule.tolerance);
  Comparison ranks = compare_top_k(actual, expected, rule.top_k, rule.min_agreement, name);
  if (!rule.checks_values || compare_layout(actual, expected)) return ranks;
  const Comparison values = compare(actual, expected, rule.tolerance);
  return {ranks.passed && values.passed, values.error, ranks.message + "; " + values.message};
}

void add_rough_run(const Feeds& feeds, Trial& trial) {
  std::vector<bool> is_fed(trial.inputs.size());
  for (const auto& [name, array] : feeds) is_fed[trial.subject->find_input(name, "--feed")] = true;
  // The first peak still fits float16. The second suits a model that takes indices as floats.
  for (const double peak : {3e4, 4.0}) {
    std::vector<Array> inputs = trial.inputs;
    bool any_changed = false;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (is_fed[i]) continue;
      inputs[i] = roughened(inputs[i], trial.subject->inputs()[i], peak);
      any_changed |= inputs[i].bytes() != trial.inputs[i].bytes();
    }
    if (any_changed) trial.rough_expected = trial.try_reference(inputs);
    if (trial.rough_expected.empty()) continue;
    trial.rough_inputs = std::move(inputs);
    return;
  }
}

// The last bits of float32 steps vary with the processor. Where their results are quantized, that
// now and then moves an integer by one step, which a deep model spreads like its other rounding.
bool quantizes_float_results(const Subject& subject) {
  if (subject.options.precision != compiler::Precision::i8) return false;
  bool has_floats = false;
  for (const auto& step : inspect::step_graph(subject.library, subject.model).vertices) {
    if (has_floats && step.kernel.starts_with("AffineQuantize")) return true;
    has_floats = has_floats || step.kernel.ends_with(".f32");
  }
  return false;
}

// The float16 steps equal their emulation. But a float32 step among them may differ in its last
// bit, and from there on so does float16's far coarser rounding.
std::shared_ptr<const Trial> half_trial(Trial trial, RuleLayers rules) {
  rules.insert(rules.begin(), {{"tolerance", "0.02", "--precision fp16"}});
  trial.rules = resolve_rules(rules, *trial.subject);
  trial.reference = half_reference_of(trial.subject);
  trial.expected = trial.reference(trial.inputs);
  if (!trial.rough_inputs.empty()) trial.rough_expected = trial.reference(trial.rough_inputs);
  return std::make_shared<const Trial>(std::move(trial));
}

}  // namespace

std::vector<Array> Trial::try_reference(const std::vector<Array>& others) const {
  try {
    return reference(others);
  } catch (const Error&) {
    return {};
  }
}

Trial against_case(const std::shared_ptr<const Subject>& subject, const Case& recorded,
                   RuleLayers rules) {
  const std::string place = recorded.file.string();
  rules.insert(rules.begin(), recorded.rules);
  Trial trial = {.subject = subject,
                 .inputs = inputs_of(recorded.inputs, *subject, place),
                 .expected = {},
                 .rules = resolve_rules(rules, *subject),
                 .is_recorded = true,
                 .tensors = recorded.tensors};
  trial.expected = expected_of(recorded.outputs, *subject, trial.rules, place);
  if (!recorded.stream_outputs.empty()) trial.stream = stream_of(recorded, *subject, trial.rules);
  return trial;
}

Trial against_reference(const std::shared_ptr<const Subject>& subject, const Feeds& feeds,
                        RuleLayers rules) {
  constexpr const char* kMixedTolerance = "0.1";
  const bool is_mixed = quantizes_float_results(*subject);
  if (is_mixed) {
    log::info(fmt::format("the default tolerance is {}, as float32 steps feed int8 ones",
                          kMixedTolerance));
    rules.insert(rules.begin(), {{"tolerance", kMixedTolerance, "--precision"}});
  }
  Trial trial = {.subject = subject,
                 .inputs = arrange(*subject, feeds, "--feed", Unfed::seed),
                 .expected = {},
                 .rules = resolve_rules(rules, *subject)};
  trial.reference = reference_of(subject);
  trial.expected = trial.reference(trial.inputs);
  if (!is_mixed) add_rough_run(feeds, trial);
  if (subject->library.computes_in_halves()) trial.in_halves = half_trial(trial, rules);
  return trial;
}

std::map<size_t, Comparison> judge(const Trial& trial, const std::vector<Array>& actual) {
  const std::vector<compiler::Port>& ports = trial.subject->outputs();
  std::map<size_t, Comparison> results;
  if (trial.rules.detections)
    results = compare_detections(actual, trial.expected, trial.rules, ports);
  for (size_t i = 0; i < ports.size(); ++i) {
    if (!trial.checks(i) || results.contains(i)) continue;
    results[i] =
        compare_output(actual[i], trial.expected[i], trial.rules.outputs[i], ports[i].name);
  }
  return results;
}

}  // namespace forge::verify
