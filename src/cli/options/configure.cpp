#include "cli/options/configure.h"

#include <fmt/format.h>

#include <set>

#include "builder/workspace.h"
#include "cli/options/project_file.h"
#include "package/names.h"
#include "support/error.h"
#include "support/log.h"
#include "support/text.h"

namespace forge::cli {
namespace {

// `--cpu rpi=X`. A value such as a URL may hold '=' too, but not after a bare name.
std::pair<std::string, std::string> split_target(const std::string& text) {
  const size_t end = text.find_first_of("=/\\: ");
  if (end == std::string::npos || end == 0 || text[end] != '=') return {"", text};
  return {text.substr(0, end), text.substr(end + 1)};
}

void assign_typed(const Flag& flag, const Words& typed) {
  if (!flag.fills<PerTarget>()) {
    Patterns values;
    for (const std::string& text : typed) values.push_back({text, flag.name()});
    flag.assign(values);
    return;
  }
  // A value for every target overrides all that the file has, even for a single one.
  const auto is_for_all = [](const std::string& text) { return split_target(text).first.empty(); };
  if (std::ranges::any_of(typed, is_for_all)) flag.clear();
  for (const std::string& text : typed) {
    const auto [target, value] = split_target(text);
    flag.assign({{value, flag.name()}}, target);
  }
}

// For a check that knows nothing of the file.
void check_at(const std::string& place, const std::function<void()>& check) {
  try {
    check();
  } catch (const Error& error) {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) {
      if (problem.message.starts_with("--name")) problem.message.replace(0, 2, "the ");
      problem.hint = replace_all(problem.hint, "try --name", "try");
      problem.message.insert(0, place + ": ");
    }
    throw Error(error.fault(), std::move(problems));
  }
}

class Configurer {
 public:
  Configurer(const Subcommand& command, Arguments& arguments)
      : command_(command), arguments_(arguments) {}

  void apply_typed() {
    for (const Flag& flag : command_.flags) {
      if (!is_typed(flag.name())) continue;
      assign_typed(flag, arguments_.typed.at(flag.name()));
      given_.insert(flag.name());
    }
  }

  void apply(const Project& project) {
    for (const Flag& flag : command_.flags) {
      if (flag.file_key.empty() || flag.is_of_model()) continue;
      assign(flag, project.values(flag));
      if (!flag.fills<PerTarget>()) continue;
      for (const config::Node& target : project.targets()) {
        assign(flag, project.values(flag, target), target.key);
      }
    }
    apply_typed();
    if (takes("--config")) check_targets(project);
    if (takes("--graph")) apply_models(project);
  }

  void check_required() const {
    for (const Flag& flag : command_.flags) {
      if (!flag.is_required || given_.contains(flag.name())) continue;
      throw Error(Fault::usage, flag.name() + " is required", hint_for_missing(flag));
    }
    const bool reads_models = command_.project_use != ProjectUse::nothing;
    if (is_typed("--library") && reads_models && arguments_.models.empty()) {
      throw Error(Fault::usage, "--library gathers the models in forge.yaml, and none is in use",
                  "to name the library of one model, pass --name");
    }
    if (is_typed("--model") && arguments_.project.empty()) {
      throw Error(Fault::usage, "--model names a model in forge.yaml, and none is in use",
                  "to name a model's file, pass --graph");
    }
  }

 private:
  bool is_typed(const std::string& flag) const { return arguments_.typed.contains(flag); }
  bool takes(const std::string& flag) const {
    return std::ranges::count(command_.flags, flag, &Flag::name) > 0;
  }

  void assign(const Flag& flag, const Patterns& values, const std::string& target = {}) {
    if (values.empty()) return;
    flag.assign(values, target);
    given_.insert(flag.name());
  }

  void check_targets(const Project& project) const {
    const builder::Registry registry =
        builder::open_workspace(arguments_.config_folders, 1).registry;
    for (const config::Node& target : project.targets())
      registry.check_target({target.key, target.place});
  }

  std::vector<config::Node> choose_models(const Project& project) const {
    std::vector<config::Node> models = project.models();
    Words names;
    for (const config::Node& model : models) names.push_back(model.key);
    if (is_typed("--model")) {
      const std::string& name = arguments_.chosen_model;
      std::erase_if(models, [&](const config::Node& model) { return model.key != name; });
      if (models.empty()) {
        config::refuse(arguments_.project, fmt::format("there is no model '{}'", name),
                       config::known_names_hint(name, names));
      }
    } else if (is_typed("--graph") && models.size() > 1) {
      std::erase_if(models,
                    [&](const config::Node& model) { return !has_typed_graph(project, model); });
    }
    const ProjectUse use = command_.project_use;
    const bool has_one_name = use == ProjectUse::one_library || is_typed("--name");
    const bool takes_one =
        use == ProjectUse::one_model || (has_one_name && arguments_.library.name.empty());
    if (models.size() > 1 && takes_one) {
      config::refuse(arguments_.project, "there are several models",
                     "pass --model with one of " + join(names, ", "));
    }
    return models;
  }

  bool has_typed_graph(const Project& project, const config::Node& model) const {
    std::error_code either_is_missing;
    return fs::equivalent(project.resolve(model["graph"].text),
                          arguments_.typed.at("--graph").back(), either_is_missing);
  }

  void apply_models(const Project& project) {
    arguments_.has_several_models = project.models().size() > 1;
    if (!arguments_.library.name.empty()) {
      check_at(arguments_.project, [&] { package::library_name(arguments_.library.name, {}); });
    }
    for (const config::Node& model : choose_models(project)) {
      const bool is_swapped = is_typed("--graph") && !has_typed_graph(project, model);
      if (is_swapped && !is_typed("--model")) {
        log::info(fmt::format("{}: the settings of '{}' apply to {}; --no-project leaves them out",
                              model.place, model.key, arguments_.model.graph));
      }
      for (const Flag& flag : command_.flags) {
        if (!flag.is_of_model()) continue;
        flag.clear();
        // With another graph, the old checkpoint would quietly give the old weights.
        if (!is_swapped || flag.name() != "--checkpoint") assign(flag, project.values(flag, model));
      }
      check_at(model.place, [&] { package::library_name(model.key, {}); });
      const std::string& library = arguments_.library.name;
      arguments_.name = library.empty() ? model.key : library;
      arguments_.model.name = library.empty() ? "" : model.key;
      apply_typed();
      if (!is_typed("--graph") && !fs::exists(arguments_.model.graph)) {
        config::refuse(model["graph"].place, "there is no " + arguments_.model.graph,
                       "a path is relative to this file, with / between folders");
      }
      arguments_.models.push_back({arguments_.name, arguments_.model});
    }
  }

  std::string hint_for_missing(const Flag& flag) const {
    std::string help = fmt::format("see `forge {} --help`", command_.name);
    if (flag.file_key.empty() || arguments_.no_project) return help;
    if (!arguments_.project.empty()) {
      return fmt::format("pass it, or add '{}' to {}",
                         flag.is_of_model() ? "models" : flag.file_key, arguments_.project);
    }
    if (fs::exists("forge.yml")) return "rename forge.yml to forge.yaml, for forge to read it";
    return "this folder has no forge.yaml, which `forge init` writes; " + help;
  }

  const Subcommand& command_;
  Arguments& arguments_;
  std::set<std::string> given_;  // by a flag or by the file
};

}  // namespace

bool reads_project(const Subcommand& command) {
  return command.project_use != ProjectUse::nothing &&
         std::ranges::any_of(command.flags,
                             [](const Flag& flag) { return !flag.file_key.empty(); });
}

void configure(const Invocation& invocation, const std::vector<Subcommand>& commands,
               Arguments& arguments) {
  arguments.typed = invocation.values;
  Configurer configurer(*invocation.command, arguments);
  configurer.apply_typed();
  if (reads_project(*invocation.command) && !arguments.no_project &&
      (!arguments.project.empty() || fs::exists(kProjectFile))) {
    const fs::path file =
        arguments.project.empty() ? kProjectFile : project_file_at(arguments.project);
    arguments.project = file.string();
    arguments.typed["--project"] = {arguments.project};
    Flags all_flags;
    for (const Subcommand& command : commands) append(all_flags, command.flags);
    configurer.apply(Project(file, all_flags));
  }
  configurer.check_required();
}

}  // namespace forge::cli
