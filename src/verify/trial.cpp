#include "verify/trial.h"

#include <fmt/format.h>

#include "verify/detections.h"
#include "verify/rough_inputs.h"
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

std::vector<Array> inputs_of(const Case& recorded, const Subject& subject) {
  const std::string place = recorded.file.string();
  try {
    return arrange(subject, recorded.inputs, place, Unfed::refuse);
  } catch (const Error& error) {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) {
      if (!problem.message.starts_with(place)) problem.message.insert(0, place + ": ");
      if (problem.hint.starts_with("pass --feed")) problem.hint = "add it to the case's inputs";
    }
    throw Error(error.fault(), std::move(problems));
  }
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
      inputs[i] = roughened(inputs[i], peak);
      any_changed |= inputs[i].bytes() != trial.inputs[i].bytes();
    }
    if (any_changed) trial.rough_expected = trial.try_reference(inputs);
    if (trial.rough_expected.empty()) continue;
    trial.rough_inputs = std::move(inputs);
    return;
  }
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
                 .inputs = inputs_of(recorded, *subject),
                 .expected = std::vector<Array>(subject->outputs().size()),
                 .rules = resolve_rules(rules, *subject),
                 .is_recorded = true,
                 .tensors = recorded.tensors};
  for (const auto& [name, array] : recorded.outputs) {
    const size_t output = subject->find_output(name, place);
    if (trial.checks(output)) {
      throw Error(Fault::usage, fmt::format("{}: output '{}' is given twice", place, name));
    }
    trial.expected[output] = array;
  }
  if (!trial.rules.detections) return trial;
  for (const size_t output : trial.rules.detections->outputs()) {
    if (trial.checks(output)) continue;
    throw Error(Fault::usage,
                fmt::format("{}: the detections need output '{}', which the case lacks", place,
                            subject->outputs()[output].name));
  }
  return trial;
}

Trial against_reference(const std::shared_ptr<const Subject>& subject, const Feeds& feeds,
                        const RuleLayers& rules) {
  Trial trial = {.subject = subject,
                 .inputs = arrange(*subject, feeds, "--feed", Unfed::seed),
                 .expected = {},
                 .rules = resolve_rules(rules, *subject)};
  trial.reference = reference_of(subject);
  trial.expected = trial.reference(trial.inputs);
  add_rough_run(feeds, trial);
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
