#include <fmt/format.h>

#include <cctype>

#include "builder/fetch/mirror.h"
#include "builder/link/archive.h"
#include "builder/recipe/dependencies.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "driver/open_workspace.h"
#include "support/error.h"
#include "support/host.h"
#include "support/log.h"
#include "support/process.h"
#include "support/text.h"

namespace forge::cli {
namespace {

using builder::Exports;

struct DepsFlags {
  Words recipes;
  std::string format;
  bool no_tools = false;
  std::string download;
  Words hosts;
};

struct Variable {
  std::string name;
  Words value;
  bool holds_folders = false;
};

std::string variable_name(const Words& parts) {
  std::string name = join(parts, "_");
  for (char& c : name) {
    const auto letter = static_cast<unsigned char>(c);
    c = std::isalnum(letter) != 0 ? static_cast<char>(std::toupper(letter)) : '_';
  }
  return name;
}

void add_variables(const std::string& context, const std::vector<Exports>& recipes,
                   std::vector<Variable>& variables) {
  for (const Exports& recipe : recipes) {
    const auto add = [&](const std::string& suffix, const Words& value, bool folders = false) {
      const std::string name = variable_name({context, recipe.name, suffix});
      if (std::ranges::count(variables, name, &Variable::name) > 0) {
        throw Error(Fault::usage, fmt::format("two exports would both be called {}", name),
                    "rename a recipe or a tool, or use --format json");
      }
      variables.push_back({name, value, folders});
    };
    add("version", {recipe.version});
    add("source", {recipe.source_folder});
    add("include", recipe.include_paths, true);
    add("defines", recipe.defines);
    if (!recipe.library.empty()) add("lib", {recipe.library});
    add("system_libs", recipe.system_libraries);
    for (const auto& [name, path] : recipe.tools) add(name, {path});
  }
}

std::string env_line(const Variable& variable) {
  const char* between_folders = host::os() == "windows" ? ";" : ":";
  const std::string value = join(variable.value, variable.holds_folders ? between_folders : " ");
  return fmt::format("{}={}", variable.name, value.empty() ? "" : shell_quoted(value));
}

std::string cmake_line(const Variable& variable) {
  Words items = variable.value;
  for (std::string& item : items) {
    for (const char* special : {"\\", "\"", "$", ";"}) {
      item = replace_all(item, special, fmt::format("\\{}", special));
    }
  }
  return fmt::format("set({} \"{}\")", variable.name, join(items, ";"));
}

Json exports_json(const builder::Profile& profile, const std::vector<Exports>& all) {
  auto recipes = Json::object();
  for (const Exports& recipe : all) {
    recipes[recipe.name] = {{"version", recipe.version},
                            {"license", recipe.license},
                            {"source", recipe.source_folder},
                            {"include_paths", recipe.include_paths},
                            {"defines", recipe.defines},
                            {"library", nullptr},
                            {"system_libraries", recipe.system_libraries},
                            {"tools", recipe.tools}};
    if (!recipe.library.empty()) recipes[recipe.name]["library"] = recipe.library;
  }
  return {
      {"profile", profile.name}, {"os", profile.os}, {"arch", profile.arch}, {"recipes", recipes}};
}

std::string chosen_format(const Arguments& arguments, const DepsFlags& options) {
  if (options.format.empty()) return arguments.json ? "json" : "env";
  const Words formats = {"env", "cmake", "json"};
  if (!contains(formats, options.format)) {
    throw Error(Fault::usage, fmt::format("unknown format '{}'", options.format),
                config::known_names_hint(options.format, formats));
  }
  if (arguments.json && options.format != "json") {
    throw Error(Fault::usage, "--json contradicts --format " + options.format, "give one of them");
  }
  return options.format;
}

// Some recipes take minutes, so only those that every library needs are built unasked.
Words chosen_recipes(const DepsFlags& options, const builder::Registry& registry) {
  if (!options.recipes.empty()) return options.recipes;
  Words chosen = builder::runtime_recipes();
  Words others = registry.recipe_names();
  std::erase_if(others, [&](const std::string& name) { return contains(chosen, name); });
  log::info(fmt::format("exporting {}; name any other recipe to build it: {}",
                        join(chosen, " and "), join(others, ", ")));
  return chosen;
}

int download(const Arguments& arguments, const DepsFlags& options) {
  const builder::Workspace workspace = workspace_for(arguments);
  std::vector<builder::NamedHost> hosts;
  for (const std::string& name : options.hosts.empty() ? Words{""} : options.hosts) {
    hosts.push_back(builder::host_named(name));
  }
  std::vector<builder::Profile> targets;
  for (const std::string& name : arguments.targets)
    targets.push_back(workspace.registry.profile(name));
  Words recipes = builder::runtime_recipes();
  append(recipes, options.recipes);

  Json files = Json::array();
  for (const builder::MirroredFile& file :
       builder::fill_mirror(workspace, options.download, hosts, targets, recipes)) {
    files.push_back({{"title", file.title}, {"path", file.path.string()}, {"sha256", file.sha256}});
    if (!arguments.json) fmt::print("{}  ({})\n", file.path.string(), file.title);
  }
  if (arguments.json) print_json({{"files", files}});
  return 0;
}

int deps(const Arguments& arguments, const DepsFlags& options) {
  if (!options.download.empty()) return download(arguments, options);
  if (!options.hosts.empty()) {
    throw Error(Fault::usage, "--host says whose toolchain --download fetches",
                "add --download DIR");
  }
  const std::string format = chosen_format(arguments, options);
  if (arguments.targets.size() != 1) {
    throw Error(Fault::usage, "deps takes one target", "for example: forge deps --target rpi");
  }
  const auto workspace = workspace_for(arguments);
  const builder::Profile target = workspace.registry.profile(arguments.targets[0]);
  const builder::Dependencies built = builder::build_dependencies(
      workspace, target, chosen_recipes(options, workspace.registry), !options.no_tools);

  if (format == "json") {
    print_json({{"host", exports_json(workspace.registry.profile("host"), built.host)},
                {"target", exports_json(target, built.target)}});
    return 0;
  }
  std::vector<Variable> variables;
  add_variables("host", built.host, variables);
  add_variables("target", built.target, variables);
  for (const Variable& variable : variables) {
    fmt::print("{}\n", format == "env" ? env_line(variable) : cmake_line(variable));
  }
  return 0;
}

}  // namespace

Subcommand deps_command(Arguments& arguments) {
  const auto options = std::make_shared<DepsFlags>();
  return {
      .name = "deps",
      .summary = "Build recipes for the host and a target, and print their paths",
      .examples = {"eval \"$(forge deps --target rpi --format env)\"",
                   "forge deps --target ios-arm64 protobuf --format cmake > deps.cmake",
                   "forge deps --download mirror --host linux-x64,macos-arm64"},
      .flags = all_of({
          {
              Flag("recipe", &options->recipes, "NAME", "What to build (default: eigen and nsync)"),
              target_flag(arguments, "T", "What to build for, besides the host").key("targets"),
              Flag("--format", &options->format, "env|cmake|json",
                   "How to print the paths (default env)"),
              Flag("--no-tools", &options->no_tools, "", "Leave out host programs, such as protoc"),
              Flag("--download", &options->download, "DIR",
                   "Build nothing, and fill a folder for FORGE_MIRROR with the sources and "
                   "toolchains")
                  .excludes("--format"),
              Flag("--host", &options->hosts, "H[,H...]",
                   "The machines that the mirror is for (default: this one)")
                  .commas(),
          },
          builder_flags(arguments),
      }),
      .run = [&arguments, options] { return deps(arguments, *options); },
  };
}

}  // namespace forge::cli
