#include "driver/verifier.h"

#include <fmt/format.h>

#include <utility>

#include "driver/compile_library.h"
#include "driver/execute.h"
#include "import/fingerprint.h"
#include "support/log.h"
#include "support/scratch.h"
#include "support/text.h"
#include "verify/junit.h"
#include "verify/rough_inputs.h"
#include "verify/weakness.h"

namespace forge::cli {
namespace {

using SharedSubject = std::shared_ptr<const verify::Subject>;

// Those of forge.yaml, and then those that were typed.
verify::RuleLayers rules_of(const ModelArguments& model) {
  verify::RuleLayers layers(2);
  for (const auto& [key, values] : model.rules) {
    for (const Pattern& value : values) {
      layers[value.place.starts_with("--") ? 1 : 0].push_back({key, value.text, value.place});
    }
  }
  return layers;
}

std::vector<fs::path> cases_in(const Words& folders) {
  std::vector<fs::path> all;
  for (const std::string& folder : folders) append(all, verify::find_cases(folder));
  return all;
}

std::string place_of(const fs::path& path) {
  return path.empty() ? "" : fs::weakly_canonical(fs::absolute(path)).string();
}

// The project's model that a case is from, if any.
const Arguments* owner_of(const verify::Case& recorded, const std::vector<Arguments>& models) {
  if (recorded.selection.graph.empty()) {
    if (models.size() == 1) return &models[0];
    throw Error(Fault::usage, recorded.file.string() + ": the case names no graph",
                models.empty() ? "add \"graph\" to it, or pass --graph" : "pass --model");
  }
  const Arguments* first = nullptr;
  for (const Arguments& model : models) {
    std::error_code either_is_missing;
    const std::string& signature = recorded.selection.signature;
    if (!fs::equivalent(model.model.graph, recorded.selection.graph, either_is_missing)) continue;
    if (!signature.empty() && !model.model.signature.empty() &&
        signature != model.model.signature) {
      continue;
    }
    // One graph may serve several checkpoints.
    if (place_of(model.model.checkpoint) == place_of(recorded.selection.checkpoint)) return &model;
    if (first == nullptr) first = &model;
  }
  return first;
}

// Cases mostly come in runs of one model, which takes longer to compile than to run.
class LastSubject {
 public:
  SharedSubject get(const importer::Selection& selection, const ModelArguments& arguments) {
    Words key = importer::to_words(selection);
    for (const fs::path& path : {selection.graph, selection.checkpoint}) {
      key.push_back(place_of(path));
    }
    if (key != key_)
      subject_ = std::make_shared<verify::Subject>(load_subject(selection, arguments));
    key_ = key;
    return subject_;
  }

  // As part of the library that the project puts it in.
  SharedSubject of_project(const Arguments& owner) {
    const Words key = {"in the project", label_of(owner)};
    if (std::exchange(key_, {}) != key) {
      Arguments library = owner;
      if (owner.library.name.empty()) library.models.clear();
      const LoadedLibrary loaded = load_library(library);
      size_t index = 0;
      while (loaded.models[index].arguments.name != owner.model.name) ++index;
      subject_ = std::make_shared<verify::Subject>(
          subject_of(loaded.compiled, index, loaded.models[index]));
    }
    key_ = key;
    return subject_;
  }

 private:
  Words key_;
  SharedSubject subject_;
};

void print(const verify::Result& result) {
  const bool names_runner = !result.runner.empty() && result.runner != result.target;
  fmt::print("{} {} ({}{})\n     {}\n", result.passed() ? "ok  " : "FAIL", result.title,
             result.target, names_runner ? ", " + result.runner : "",
             replace_all(result.details(), "\n", "\n     "));
  std::fflush(stdout);  // a CI log then has it beside its warnings
}

Json describe(const verify::Result& result) {
  Json json = {{"case", result.title}, {"target", result.target}, {"passed", result.passed()}};
  if (!result.model.empty()) json["model"] = result.model;
  if (!result.runner.empty()) {
    json.update({{"runner", result.runner},
                 {"runner_name", result.runner_name},
                 {"emulated", result.emulated}});
  }
  if (!result.archive_sha256.empty()) json["archive_sha256"] = result.archive_sha256;
  if (!result.error.empty()) json["error"] = result.error;
  json["outputs"] = Json::array();
  for (const auto& [name, comparison] : result.outputs) {
    json["outputs"].push_back({{"name", name},
                               {"passed", comparison.passed},
                               {"error", comparison.error},
                               {"message", comparison.message}});
  }
  if (const auto& divergence = result.divergence) {
    json["divergence"] = {{"node", divergence->node.empty() ? Json() : Json(divergence->node)},
                          {"message", divergence->message}};
  }
  json["warnings"] = result.warnings;
  return json;
}

}  // namespace

Flags verify_flags(Arguments& arguments) {
  const auto rule = [&](const std::string& key, const char* form, const char* help) {
    return Flag("--" + replace_all(key, "_", "-"), &arguments.model.rules[key], form, help)
        .key("models." + key);
  };
  return {
      Flag("--case", &arguments.model.cases, "DIR", "Cases, or folders of them")
          .key("models.cases")
          .path()
          .greedy()
          .excludes("--feed"),
      rule("tolerance", "[OUTPUT=]X",
           "Limit on the largest error, as a share of the largest value (default 1e-4)"),
      rule("mean_tolerance", "[OUTPUT=]X", "Limit on the mean error instead"),
      rule("top_k", "[OUTPUT=]K", "Compare which K classes score best, and not the values"),
      rule("min_agreement", "[OUTPUT=]X", "The share of rows whose top K must agree (default 1)"),
      rule("detections", "KEY=VALUE",
           "Match boxes by overlap, in any order: boxes=OUTPUT scores=OUTPUT ...")
          .greedy(),
      Flag("--junit", &arguments.junit, "FILE", "Also write the results as JUnit XML"),
  };
}

std::string label_of(const Arguments& arguments) {
  return arguments.model.name.empty() ? arguments.name : arguments.model.name;
}

void require_runners(const Arguments& arguments) {
  for (const std::string& target : arguments.targets) require_runner(target, arguments);
}

void Verifier::report_on(const std::function<void()>& work) {
  const auto write_report = [&] {
    if (!arguments_.junit.empty()) replace_file(arguments_.junit, verify::junit_text(results_));
  };
  current_ = {"", "outside any case", "forge"};
  try {
    work();
  } catch (const std::exception& error) {
    // Or CI would show an earlier run's report, or only what passed.
    current_.error = error.what();
    results_.push_back(current_);
    write_report();
    throw;
  }
  write_report();
}

void Verifier::verify_model(const Arguments& arguments, verify::Subject subject) {
  const SharedSubject shared = std::make_shared<verify::Subject>(std::move(subject));
  const ModelArguments& model = arguments.model;
  if (model.cases.empty() || !model.feeds.empty()) {
    if (!arguments.update.empty()) {
      throw Error(Fault::usage, "--update needs --case", "record the new model's results in one");
    }
    verify(arguments, model.graph,
           [&] { return verify::against_reference(shared, read_feeds(model), rules_of(model)); });
    return;
  }
  for (const fs::path& folder : cases_in(model.cases)) {
    verify(arguments, folder.string(), [&] {
      return verify::against_case(shared, verify::read_case(folder), rules_of(model));
    });
  }
}

void Verifier::verify_loose_cases() {
  const std::vector<Arguments> models =
      arguments_.models.empty() ? std::vector<Arguments>() : each_model(arguments_);
  Arguments alone = arguments_;
  alone.name.clear();
  alone.model.name.clear();
  alone.model.graph.clear();
  if (!alone.typed.contains("--weights")) alone.model.weights.clear();
  if (!alone.typed.contains("--optimize")) alone.model.optimize.clear();
  if (!alone.typed.contains("--training-ops")) alone.model.training_ops.clear();
  LastSubject last;
  for (const fs::path& folder : cases_in(arguments_.model.cases)) {
    const verify::Case recorded = verify::read_case(folder);
    const Arguments* owner = owner_of(recorded, models);
    const Arguments& arguments = owner != nullptr ? *owner : alone;
    verify::RuleLayers rules = rules_of(arguments.model);
    if (owner == nullptr) rules[0].clear();
    verify(arguments, folder.string(), [&] {
      const SharedSubject subject =
          owner != nullptr ? last.of_project(*owner) : last.get(recorded.selection, alone.model);
      return verify::against_case(subject, recorded, rules);
    });
  }
}

void Verifier::verify(const Arguments& arguments, const std::string& title,
                      const std::function<verify::Trial()>& make_trial) {
  const verify::Result between_trials = current_;
  std::optional<verify::Trial> trial;
  verify::Weaknesses weaknesses;
  for (const std::string& target :
       arguments.targets.empty() ? Words{kInProcess} : arguments.targets) {
    current_ = {label_of(arguments), title, target};
    try {
      if (!trial) {
        trial = make_trial();
        weaknesses = verify::find_weaknesses(*trial);
        for (const std::string& warning : weaknesses.warnings)
          log::warning(fmt::format("{}: {}", title, warning));
      }
      current_.warnings = weaknesses.warnings;
      if (weaknesses.fatal) throw Error(Fault::model, {*weaknesses.fatal});
      run(arguments, *trial, current_);
    } catch (const Error& error) {
      if (error.fault() != Fault::model) throw;
      current_.error = error.what();
    }
    if (!arguments_.json) print(current_);
    results_.push_back(current_);
  }
  current_ = between_trials;
}

void Verifier::run(const Arguments& arguments, const verify::Trial& trial, verify::Result& result) {
  const compiler::CompiledModel& model = trial.subject->model;
  const package::RunResult ran = execute(model, trial.inputs, result.target, arguments);
  result.is_recorded = trial.is_recorded;
  result.archive_sha256 = ran.archive_sha256;
  result.runner_name = ran.runner_name;
  result.runner = ran.runner;
  result.emulated = ran.emulated;
  for (const auto& [output, comparison] : verify::judge(trial, ran.outputs)) {
    result.outputs.emplace_back(model.outputs[output].name, comparison);
  }
  verify::Trial traced = trial;
  if (result.passed() && !trial.rough_inputs.empty()) {
    traced.inputs = trial.rough_inputs;
    const std::vector<Array> rough =
        execute(model, traced.inputs, result.target, arguments).outputs;
    for (const auto& [output, comparison] : verify::judge_rough_run(trial, rough)) {
      if (!comparison.passed) result.outputs[output].second = comparison;
    }
  }
  // An update's results cannot be traced through the graph that the library was built from.
  if (result.passed() || !arguments.update.empty()) return;

  // The search builds archives, so on a target it is made once for each model.
  const auto was_traced = [&](const verify::Result& earlier) {
    return earlier.divergence && earlier.target == result.target && earlier.model == result.model;
  };
  if (result.target != kInProcess && !result.model.empty() &&
      std::ranges::any_of(results_, was_traced))
    return;
  result.divergence = verify::find_divergence(
      traced, [&](const compiler::CompiledModel& cut, const std::vector<Array>& inputs) {
        return execute(cut, inputs, result.target, arguments).outputs;
      });
}

bool Verifier::passed() const {
  return std::ranges::all_of(results_, &verify::Result::passed);
}

Json Verifier::to_json() const {
  Json list = Json::array();
  for (const verify::Result& result : results_) list.push_back(describe(result));
  return {{"passed", passed()}, {"results", list}};
}

void Verifier::print_summary() const {
  if (std::ranges::any_of(results_, &verify::Result::emulated))
    fmt::print("{}\n", package::kEmulatorNote);
  fmt::print("{} of {} match\n", std::ranges::count_if(results_, &verify::Result::passed),
             results_.size());
}

}  // namespace forge::cli
