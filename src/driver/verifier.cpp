#include "driver/verifier.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/execute.h"
#include "driver/feeds.h"
#include "driver/half_precision.h"
#include "import/load.h"
#include "package/c_api.h"
#include "support/log.h"
#include "verify/rough_inputs.h"
#include "verify/stream.h"
#include "verify/weakness.h"

namespace forge::driver {
namespace {

Execution execution_on(const std::string& target, const VerifySpec& spec) {
  return {.target = target, .threads = spec.threads, .update = spec.update};
}

void record_model_error(verify::Result& result, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.fault() != Fault::model) throw;
    result.error = error.what();
  }
}

}  // namespace

SharedSubject subject_of(const LibrarySpec& library, size_t model,
                         const compiler::CompiledModel& compiled, const InputNames& input_names) {
  const ModelSpec& spec = library.models[model];
  return std::make_shared<verify::Subject>(
      verify::Subject{spec.selection, spec.compiler_options(), compiled, model, input_names});
}

std::vector<fs::path> find_all_cases(const std::vector<fs::path>& paths) {
  std::vector<fs::path> cases;
  for (const fs::path& path : paths) append(cases, verify::find_cases(path));
  return cases;
}

Verifier::Verifier(const BuildSpec& build, const VerifySpec& spec, TrialObserver& observer)
    : build_(build), spec_(spec), observer_(observer) {
  for (const std::string& target : build.targets) require_runner(build, execution_on(target, spec));
}

void Verifier::verify_model(const LibrarySpec& library, const SharedSubject& subject) {
  const std::string& label = library.label(subject->model);
  const Checks& checks = spec_.checks.at(label);
  if (checks.cases.empty() || !spec_.feeds.empty()) {
    if (!spec_.update.empty()) {
      throw Error(Fault::usage, "--update needs --case", "record the new model's results in one");
    }
    const builder::UserCode code = package::code_in_use(library.code, subject->library);
    if (!code.custom_ops.empty()) {
      log::warning(fmt::format(
          "{}: the reference runs your own code for {}, so only a recorded case can check that",
          label, join(keys_of(code.custom_ops), ", ")));
    }
    verify_trial({library, label, subject->selection.graph.string()}, [&] {
      const feed::Receiver receiver =
          receiver_of(library.models[subject->model], subject->inputs(), subject->input_names,
                      [&] { return importer::load(subject->selection).graph.metadata; });
      return verify::against_reference(
          subject, feed::input_values(read_feeds(spec_.feeds), receiver), checks.rules);
    });
    return;
  }
  for (const fs::path& folder : find_all_cases(checks.cases)) {
    verify_trial({library, label, folder.string()}, [&] {
      return verify::against_case(subject, verify::read_case(folder), checks.rules);
    });
  }
}

void Verifier::verify_trial(const Names& names, const std::function<verify::Trial()>& make_trial) {
  std::optional<verify::Trial> trial;
  verify::Weaknesses weaknesses;
  for (const std::string& target : build_.targets.empty() ? Words{kInProcess} : build_.targets) {
    verify::Result result = {names.label, names.title, target};
    observer_.started(result);
    Words other_paths;
    record_model_error(result, [&] {
      if (!trial) {
        trial = make_trial();
        weaknesses = verify::find_weaknesses(*trial);
        for (const std::string& warning : weaknesses.warnings) {
          log::warning(fmt::format("{}: {}", names.title, warning));
        }
      }
      result.warnings = weaknesses.warnings;
      if (weaknesses.fatal) throw Error(Fault::model, {*weaknesses.fatal});
      other_paths = run_trial(names.library, *trial, execution_on(target, spec_), result);
    });
    std::erase(other_paths, result.path);
    finish(result);
    for (const std::string& path : other_paths) verify_path(names, *trial, target, path);
  }
}

void Verifier::verify_path(const Names& names, const verify::Trial& trial,
                           const std::string& target, const std::string& path) {
  Execution how = execution_on(target, spec_);
  how.path = path;
  verify::Result result = {names.label, names.title, target};
  result.path = path;
  if (can_run_path(build_, how)) {
    observer_.started(result);
    record_model_error(result, [&] { run_trial(names.library, trial, how, result); });
    if (result.path == path) return finish(result);
  }
  observer_.skipped({names.label, names.title, target, path});
}

void Verifier::finish(const verify::Result& result) {
  observer_.finished(result);
  results_.push_back(result);
}

Words Verifier::run_trial(const LibrarySpec& library, const verify::Trial& given,
                          const Execution& how, verify::Result& result) const {
  const verify::Subject& subject = *given.subject;
  const auto run_on = [&](const std::vector<Array>& inputs) {
    return execute(build_, how, library, subject.library, subject.model, inputs);
  };
  const package::RunResult ran = run_on(given.inputs);
  const verify::Trial& trial = given.in_halves && used_halves(ran) ? *given.in_halves : given;
  result.is_recorded = trial.is_recorded;
  result.archive_sha256 = ran.archive_sha256;
  result.runner_name = ran.runner_name;
  result.runner = ran.runner;
  result.emulated = ran.emulated;
  result.path = ran.path;
  for (const auto& [output, comparison] : verify::judge(trial, ran.outputs)) {
    result.outputs.emplace_back(subject.outputs()[output].name, comparison);
  }
  verify::Trial traced = trial;
  if (result.passed() && !trial.rough_inputs.empty()) {
    traced.inputs = trial.rough_inputs;
    const std::vector<Array> rough = run_on(traced.inputs).outputs;
    for (const auto& [output, comparison] : verify::judge_rough_run(trial, rough)) {
      if (!comparison.passed) result.outputs[output].second = comparison;
    }
  }
  // A part of the graph would be compiled with no calibration, and so in float32.
  if (subject.options.precision != compiler::Precision::i8 && is_worth_tracing(result)) {
    // A cut has other outputs, so a source that is written for the library's may not compile.
    LibrarySpec for_cuts = library;
    for_cuts.code = builder::without_api_users(library.code, library.name);
    result.divergence = verify::find_divergence(
        traced, [&](const compiler::CompiledModel& cut, const std::vector<Array>& inputs) {
          return execute(build_, how, for_cuts, cut, 0, inputs).outputs;
        });
  }
  if (trial.stream) {
    const std::vector<std::vector<Array>>& runs = trial.stream->inputs;
    package::RunResult streamed = execute(build_, how, library, subject.library, subject.model,
                                          runs.front(), {runs.begin() + 1, runs.end()});
    streamed.later_outputs.insert(streamed.later_outputs.begin(), streamed.outputs);
    for (const auto& [output, comparison] : verify::judge_stream(trial, streamed.later_outputs)) {
      result.stream.emplace_back(subject.outputs()[output].name, comparison);
    }
  }
  return ran.held_paths;
}

bool Verifier::is_worth_tracing(const verify::Result& result) const {
  // An update's results cannot be traced through the graph that the library was built from.
  if (result.passed() || !spec_.update.empty()) return false;
  if (result.target == kInProcess || result.model.empty()) return true;
  // The search builds archives, so on a target it is made once for each model.
  return std::ranges::none_of(results_, [&](const verify::Result& earlier) {
    return earlier.divergence && earlier.target == result.target && earlier.model == result.model;
  });
}

}  // namespace forge::driver
