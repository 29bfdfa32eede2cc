#include "cli/commands/trial_reporter.h"

#include <fmt/format.h>

#include "package/run_archive.h"
#include "support/scratch.h"
#include "verify/junit.h"

namespace forge::cli {
namespace {

void print_result(const verify::Result& result) {
  const bool names_runner = !result.runner.empty() && result.runner != result.target;
  fmt::print("{} {} ({}{}{})\n     {}\n", result.passed() ? "ok  " : "FAIL", result.title,
             result.target, result.path.empty() ? "" : ", " + result.path + " path",
             names_runner ? ", " + result.runner : "",
             replace_all(result.details(), "\n", "\n     "));
  std::fflush(stdout);  // a CI log then has it beside its warnings
}

Json comparisons_json(const std::vector<std::pair<std::string, verify::Comparison>>& outputs) {
  Json list = Json::array();
  for (const auto& [name, comparison] : outputs) {
    list.push_back({{"name", name},
                    {"passed", comparison.passed},
                    {"error", comparison.error},
                    {"message", comparison.message}});
  }
  return list;
}

Json result_json(const verify::Result& result) {
  Json json = {{"case", result.title}, {"target", result.target}, {"passed", result.passed()}};
  if (!result.model.empty()) json["model"] = result.model;
  if (!result.runner.empty()) {
    json.update({{"runner", result.runner},
                 {"runner_name", result.runner_name},
                 {"emulated", result.emulated}});
  }
  if (!result.archive_sha256.empty()) json["archive_sha256"] = result.archive_sha256;
  if (!result.error.empty()) json["error"] = result.error;
  if (!result.path.empty()) json["path"] = result.path;
  json["outputs"] = comparisons_json(result.outputs);
  if (!result.stream.empty()) json["stream"] = comparisons_json(result.stream);
  if (const auto& divergence = result.divergence) {
    json["divergence"] = {{"node", divergence->node.empty() ? Json() : Json(divergence->node)},
                          {"message", divergence->message}};
  }
  json["warnings"] = result.warnings;
  return json;
}

// By target.
std::map<std::string, Words> distinct_paths(const std::vector<verify::PathNotRun>& not_run) {
  std::map<std::string, Words> all;
  for (const verify::PathNotRun& one : not_run) {
    if (!contains(all[one.target], one.path)) all[one.target].push_back(one.path);
  }
  return all;
}

}  // namespace

TrialReporter::TrialReporter(const Settings& settings)
    : prints_text_(!wants_json(settings)), junit_(settings.text("--junit")) {}

void TrialReporter::report_on(const std::function<void()>& work) {
  const auto write_report = [&] {
    if (!junit_.empty()) replace_file(junit_, verify::junit_text(results_, not_run_));
  };
  try {
    work();
  } catch (const std::exception& error) {
    // Or CI would show an earlier run's report, or only what passed.
    results_.push_back(running_.value_or(verify::Result{"", "outside any case", "forge"}));
    results_.back().error = error.what();
    write_report();
    throw;
  }
  write_report();
}

void TrialReporter::started(const verify::Result& result) {
  running_ = result;
}

void TrialReporter::finished(const verify::Result& result) {
  running_.reset();
  if (prints_text_) print_result(result);
  results_.push_back(result);
}

void TrialReporter::skipped(const verify::PathNotRun& path) {
  running_.reset();
  not_run_.push_back(path);
}

bool TrialReporter::passed() const {
  return std::ranges::all_of(results_, &verify::Result::passed);
}

Json TrialReporter::json() const {
  Json list = Json::array();
  for (const verify::Result& result : results_) list.push_back(result_json(result));
  Json json = {{"passed", passed()}, {"results", list}};
  if (!not_run_.empty()) json["paths_not_run"] = distinct_paths(not_run_);
  return json;
}

void TrialReporter::print_summary() const {
  if (std::ranges::any_of(results_, &verify::Result::emulated))
    fmt::print("{}\n", package::kEmulatorNote);
  for (const auto& [target, paths] : distinct_paths(not_run_)) {
    fmt::print("the library for {} also holds paths that could not be run here: {}\n", target,
               join(paths, ", "));
  }
  fmt::print("{} of {} match\n", std::ranges::count_if(results_, &verify::Result::passed),
             results_.size());
}

}  // namespace forge::cli
