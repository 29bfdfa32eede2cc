#include "builder/engine/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "builder/engine/cache.h"
#include "builder/engine/compiler_launcher.h"
#include "builder/engine/environment.h"
#include "builder/engine/ninja.h"
#include "builder/fetch/host_tool.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/log.h"
#include "support/text.h"

namespace forge::builder {
namespace {

std::string key_of(const Step& step) {
  Words fields = step.command;
  for (const Artifact& input : step.inputs) {
    for (std::string& word : fields) word = replace_all(std::move(word), input.path, input.key);
  }
  for (const Artifact& input : step.inputs) fields.push_back(input.key);
  fields.push_back(step.output_name);
  return sha256_of_fields(fields).substr(0, kKeyDigits);
}

std::string without_hashes(std::string text) {
  constexpr const char* kDigits = "0123456789abcdef";
  constexpr size_t kShortestHash = 16;
  for (size_t at = 0; (at = text.find_first_of(kDigits, at)) != std::string::npos;) {
    const size_t length = std::min(text.find_first_not_of(kDigits, at), text.size()) - at;
    if (length >= kShortestHash) text.replace(at, length, "*");
    at += length >= kShortestHash ? 1 : length;
  }
  return text;
}

std::string title_of(const Artifact& artifact) {
  return artifact.title.empty() ? without_hashes(artifact.path) : artifact.title;
}

// The words of a command that do more than name an input.
Words flags_of(const Step& step) {
  Words flags;
  for (std::string word : step.command) {
    if (std::ranges::count(step.inputs, word, &Artifact::path) > 0) continue;
    for (const Artifact& input : step.inputs) {
      if (word.find(input.path) == std::string::npos) continue;
      word = replace_all(word, input.path, fmt::format("<{}>", title_of(input)));
    }
    flags.push_back(without_hashes(word));
  }
  return flags;
}

Environment environment_in(const fs::path& folder, Environment environment) {
  for (auto& [name, value] : environment) {
    value = replace_all(value, Step::kWorkFolder, folder.string());
  }
  return environment;
}

Words with_environment(const Environment& environment, const Words& command) {
  if (environment.empty()) return command;
  Words words = {host_tool("cmake"), "-E", "env"};
  for (const auto& [name, value] : environment) words.push_back(fmt::format("{}={}", name, value));
  words.emplace_back("--");  // the program's path may hold a '='
  append(words, command);
  return words;
}

}  // namespace

Data data_of(std::string_view bytes) {
  return {sha256(bytes), bytes.size(), [bytes] { return bytes; }};
}

Plan::Plan(const Workspace& workspace) : workspace_(workspace) {}

Artifact Plan::add_file(const std::string& path, std::string text) {
  Artifact file = {sha256_of_fields({path, text}), path};
  writers_[path] = [text = std::move(text)](const fs::path& to) { write_file(to, text); };
  return file;
}

Artifact Plan::add_data(const Data& data, std::string before, std::string after) {
  const std::string key = sha256_of_fields({before, data.sha256, after});
  Artifact file = {key, "data/" + key.substr(0, kKeyDigits), "the compiled model"};
  writers_[file.path] = [data, before = std::move(before),
                         after = std::move(after)](const fs::path& to) {
    write_file_of_pieces(to, {before, data.bytes(), after});
  };
  return file;
}

Artifact Plan::add_step(Step step) {
  const std::string key = key_of(step);
  Artifact output = {key, fmt::format("objects/{}/{}", key, step.output_name), step.output_name};
  if (step_index_.emplace(output.path, steps_.size()).second) {
    steps_.push_back({std::move(step), output});
  }
  return output;
}

fs::path Plan::cached_path(const Artifact& output) const {
  return open_cache(workspace_).path_of(output.key, fs::path(output.path).filename().string());
}

void Plan::build(const std::vector<Artifact>& goals) {
  if (goals.empty()) return;
  Cache& cache = open_cache(workspace_);
  const Steps steps = steps_needed_for(goals);
  if (workspace_.explain) explain(steps);
  // Even what this build skips, the next one with another model may need.
  for (const PlannedStep& step : steps_) cache.mark_used(step.output.key, step.output_name);
  if (steps.empty()) return;

  const ScratchFolder folder(cache.work_folder());
  const NinjaRun run = ninja_run(steps, folder.path());
  write_inputs(steps, folder.path());
  try {
    run_ninja(run);
  } catch (...) {
    store_finished(steps, folder.path());
    throw;
  }
  store_finished(steps, folder.path());

  for (const PlannedStep* step : steps) {
    if (!step->cacheable || cache.has(step->output.key, step->output_name)) continue;
    throw Error(Fault::tool, fmt::format("cannot {}: the command wrote nothing", step->description),
                command_line(step->command));
  }
}

Plan::Steps Plan::steps_needed_for(const std::vector<Artifact>& goals) const {
  std::set<std::string> wanted;
  for (const Artifact& goal : goals) wanted.insert(goal.path);
  Steps needed;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (!wanted.contains(step->output.path)) continue;
    if (open_cache(workspace_).has(step->output.key, step->output_name)) continue;
    needed.push_back(&*step);
    for (const Artifact& input : step->inputs) wanted.insert(input.path);
  }
  std::ranges::reverse(needed);
  return needed;
}

void Plan::write_inputs(const Steps& steps, const fs::path& folder) const {
  std::set<std::string> provided;
  for (const PlannedStep* step : steps) {
    for (const Artifact& input : step->inputs) {
      if (!provided.insert(input.path).second) continue;
      const fs::path file = folder / input.path;
      if (writers_.contains(input.path)) {
        writers_.at(input.path)(file);
      } else if (step_index_.contains(input.path)) {
        write_copy(file, cached_path(input));
      }
    }
    provided.insert(step->output.path);
  }
}

NinjaRun Plan::ninja_run(const Steps& steps, const fs::path& folder) const {
  NinjaRun run = {.folder = folder, .environment = {}, .jobs = workspace_.jobs};
  // No toolchain may see another's variables.
  const bool share_environment = std::ranges::all_of(
      steps, [&](const PlannedStep* step) { return step->environment == steps[0]->environment; });
  if (share_environment) run.environment = environment_in(folder, steps[0]->environment);
  run.environment.merge(inherited_environment());
  std::optional<CompilerLauncher> launcher;
  if (!workspace_.launcher.empty()) {
    launcher.emplace(workspace_);
    run.environment.merge(CompilerLauncher::environment());
  }

  std::set<std::string> outputs;
  for (const PlannedStep* step : steps) {
    NinjaEdge edge = {step->description, step->command, {}, step->output.path};
    for (std::string& word : edge.command) {
      word = replace_all(word, Step::kOutput, edge.output);
      word = replace_all(word, Step::kWorkFolder, folder.string());
    }
    if (launcher && step->takes_launcher) edge.command = launcher->wrap(edge.command);
    if (!share_environment) {
      edge.command = with_environment(environment_in(folder, step->environment), edge.command);
    }
    for (const Artifact& input : step->inputs) {
      if (outputs.contains(input.path)) edge.inputs.push_back(input.path);
    }
    outputs.insert(edge.output);
    run.edges.push_back(std::move(edge));
  }
  return run;
}

void Plan::store_finished(const Steps& steps, const fs::path& folder) const {
  const std::set<std::string> finished = finished_outputs(folder);
  for (const PlannedStep* step : steps) {
    const fs::path output = folder / step->output.path;
    if (step->cacheable && finished.contains(step->output.path) && fs::exists(output)) {
      open_cache(workspace_).keep(step->output.key, output, provenance_of(*step));
    }
  }
}

// A step that is not kept leaves no record, so it counts as a part of the one that reads it.
Provenance Plan::provenance_of(const PlannedStep& step) const {
  Provenance provenance = {step.description, {}, flags_of(step)};
  for (const Artifact& input : step.inputs) {
    const auto maker = step_index_.find(input.path);
    if (maker == step_index_.end() || steps_[maker->second].cacheable) {
      provenance.inputs[title_of(input)] += input.key;
      continue;
    }
    const Provenance part = provenance_of(steps_[maker->second]);
    for (const auto& [title, key] : part.inputs) provenance.inputs[title] += key;
    append(provenance.flags, part.flags);
  }
  return provenance;
}

void Plan::explain(const Steps& steps) const {
  if (steps.empty()) log::info("nothing to compile: every step is a cache hit");
  for (const PlannedStep* step : steps) {
    if (!step->cacheable) continue;
    const std::string reason =
        open_cache(workspace_).why_missing(step->output.key, provenance_of(*step));
    log::info(fmt::format("{}: {}", step->description, reason));
  }
}

}  // namespace forge::builder
