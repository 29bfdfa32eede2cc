#include "builder/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "builder/ninja.h"
#include "builder/toolchain.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/scratch.h"
#include "support/text.h"

namespace forge::builder {
namespace {

// 128 bits keep paths short, and are plenty for a cache.
constexpr size_t kKeyDigits = 32;

std::string key_of(const Step& step) {
  Words fields = step.command;
  for (const Artifact& input : step.inputs) {
    for (std::string& word : fields) word = replace_all(std::move(word), input.path, input.key);
  }
  for (const Artifact& input : step.inputs) fields.push_back(input.key);
  fields.push_back(step.output_name);
  return sha256_of_fields(fields).substr(0, kKeyDigits);
}

}  // namespace

Plan::Plan(const Workspace& workspace) : workspace_(workspace) {}

Artifact Plan::add_file(const std::string& path, std::string text) {
  Artifact file = {sha256_of_fields({path, text}), path};
  texts_[path] = std::move(text);
  return file;
}

Artifact Plan::add_data(std::string_view bytes) {
  const std::string key = sha256(bytes);
  Artifact file = {key, "data/" + key.substr(0, kKeyDigits)};
  data_[file.path] = bytes;
  return file;
}

Artifact Plan::add_step(Step step) {
  const std::string key = key_of(step);
  Artifact output = {key, fmt::format("objects/{}/{}", key, step.output_name)};
  if (const fs::path cached = cached_path(output); fs::exists(cached))
    return {key, cached.string()};
  if (planned_keys_.insert(key).second) {
    for (std::string& word : step.command) word = replace_all(word, Step::kOutput, output.path);
    steps_.push_back({std::move(step), output});
  }
  return output;
}

void Plan::add_environment(const Environment& environment) {
  for (const auto& [name, value] : environment) {
    if (environment_.emplace(name, value).first->second == value) continue;
    throw Error(Fault::usage, fmt::format("two toolchains need different values of {}", name),
                "build their targets one at a time");
  }
}

fs::path Plan::cached_path(const Artifact& output) const {
  return workspace_.cache / "objects" / output.key / fs::path(output.path).filename();
}

void Plan::build(const std::vector<Artifact>& goals) {
  const std::vector<const PendingStep*> steps = steps_needed_for(goals);
  if (steps.empty()) return;
  const ScratchFolder folder(workspace_.cache / "work");
  write_inputs(steps, folder.path());

  NinjaRun run = {.folder = folder.path(), .environment = environment_, .jobs = workspace_.jobs};
  run.environment.merge(inherited_environment());
  std::set<std::string> outputs;
  for (const PendingStep* step : steps) {
    NinjaEdge edge = {step->description, step->command, {}, step->output.path};
    for (const Artifact& input : step->inputs) {
      if (outputs.contains(input.path)) edge.inputs.push_back(input.path);
    }
    outputs.insert(edge.output);
    run.edges.push_back(std::move(edge));
  }

  const auto keep_finished = [&] {
    const std::set<std::string> finished = finished_outputs(folder.path());
    for (const PendingStep* step : steps) {
      const fs::path output = folder.path() / step->output.path;
      if (step->worth_keeping && finished.contains(step->output.path) && fs::exists(output)) {
        publish(output, cached_path(step->output));
      }
    }
  };
  try {
    run_ninja(run);
  } catch (const Error&) {
    keep_finished();
    throw;
  }
  keep_finished();

  for (const PendingStep* step : steps) {
    if (!step->worth_keeping || fs::exists(cached_path(step->output))) continue;
    throw Error(Fault::tool, fmt::format("cannot {}: the command wrote nothing", step->description),
                command_line(step->command));
  }
}

std::vector<const Plan::PendingStep*> Plan::steps_needed_for(
    const std::vector<Artifact>& goals) const {
  std::set<std::string> wanted;
  for (const Artifact& goal : goals) wanted.insert(goal.path);
  std::vector<const PendingStep*> needed;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (!wanted.contains(step->output.path)) continue;
    needed.push_back(&*step);
    for (const Artifact& input : step->inputs) wanted.insert(input.path);
  }
  std::ranges::reverse(needed);
  return needed;
}

void Plan::write_inputs(const std::vector<const PendingStep*>& steps,
                        const fs::path& folder) const {
  std::set<std::string> paths;
  for (const PendingStep* step : steps) {
    for (const Artifact& input : step->inputs) paths.insert(input.path);
  }
  for (const std::string& path : paths) {
    if (texts_.contains(path)) write_file(folder / path, texts_.at(path));
    if (data_.contains(path)) write_file(folder / path, data_.at(path));
  }
}

}  // namespace forge::builder
