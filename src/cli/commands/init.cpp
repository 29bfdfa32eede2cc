#include <fmt/format.h>

#include <set>

#include "cli/commands.h"
#include "cli/commands/lock.h"
#include "cli/options/project_file.h"
#include "cli/options/project_text.h"
#include "cli/output.h"
#include "driver/compile_library.h"
#include "driver/open_workspace.h"
#include "package/names.h"
#include "support/scratch.h"
#include "support/text.h"

namespace forge::cli {
namespace {

struct InitFlags {
  bool force = false;
  Subcommand build;  // owns some of the variables that the flags fill
  Flags stored;      // those whose values go into the file
};

bool is_model(const fs::path& path) {
  if (fs::is_directory(path)) {
    return fs::exists(path / "saved_model.pb") || fs::exists(path / "saved_model.pbtxt");
  }
  return contains(Words{".pb", ".pbtxt", ".meta"}, path.extension().string());
}

// In this folder, or in one directly below it.
std::string find_model() {
  if (is_model(".")) return ".";
  std::set<std::string> found;
  fs::recursive_directory_iterator entry(".", fs::directory_options::skip_permission_denied);
  for (; entry != fs::recursive_directory_iterator(); ++entry) {
    const bool is_hidden = entry->path().filename().string().starts_with('.');
    const bool counts = !is_hidden && is_model(entry->path());
    if (counts) found.insert(entry->path().lexically_normal().generic_string());
    if (counts || is_hidden || entry.depth() == 1) entry.disable_recursion_pending();
  }
  if (found.size() == 1) return *found.begin();
  if (found.empty())
    throw Error(Fault::usage, "there is no model in this folder", "pass --graph PATH");
  throw Error(Fault::usage, "there are several models in this folder",
              "pass --graph with one of " + join({found.begin(), found.end()}, ", "));
}

// Writing down what forge chose keeps the library's API as it is when the model is replaced.
void record_choices(ModelArguments& model, Notes& notes) {
  importer::LoadedGraph loaded = importer::load(to_selection(model));
  const compiler::CompiledModel compiled =
      compiler::compile(std::move(loaded.graph), compile_options(model));
  model.signature = loaded.signature;
  std::set<std::string> named;
  for (const auto& [typed, name] : loaded.input_names) named.insert(name);
  const auto add = [&](const compiler::Port& port, Patterns& list) {
    list.push_back({port.name, {}});
    notes[port.name] = fmt::format("{} {}", rt::dtype_name(port.dtype), to_string(port.shape));
  };
  for (const compiler::Port& port : compiled.inputs) {
    if (!named.contains(port.name)) add(port, model.inputs);
  }
  if (!model.outputs.empty()) return;
  for (const compiler::Port& port : compiled.outputs) add(port, model.outputs);
}

int init(Arguments& arguments, const InitFlags& options) {
  if (fs::exists(kProjectFile) && !options.force) {
    throw Error(Fault::usage, fmt::format("{} is already there", kProjectFile),
                "edit it, or pass --force to replace it");
  }
  if (arguments.model.graph.empty()) arguments.model.graph = find_model();
  if (arguments.targets.empty()) arguments.targets = {"host"};
  arguments.project = kProjectFile;
  const std::string name = package::library_name(arguments.name, arguments.model.graph);
  const Lock lock(arguments, workspace_for(arguments));
  Notes notes;
  record_choices(arguments.model, notes);

  replace_file(kProjectFile, project_text(name, options.stored, arguments, notes));
  lock.save();
  if (arguments.json) {
    print_json({{"project", kProjectFile},
                {"lock", lock.path().string()},
                {"name", name},
                {"targets", arguments.targets}});
  } else {
    fmt::print("wrote {} and {}; commit both. `forge build` now builds {} for {}\n", kProjectFile,
               lock.path().string(), name, join(arguments.targets, ", "));
  }
  return 0;
}

}  // namespace

Subcommand init_command(Arguments& arguments) {
  const auto options = std::make_shared<InitFlags>();
  Flags flags;
  options->build = build_command(arguments);
  for (Flag flag : options->build.flags) {
    if (flag.file_key.empty() && flag.name() != "--name") continue;
    flag.is_required = false;
    flag.excluded.clear();
    flags.push_back(flag);
  }
  options->stored = flags;
  flags.emplace_back("--force", &options->force, "", "Replace a forge.yaml that is there");
  return {
      .name = "init",
      .summary = "Write a forge.yaml, after which `forge build` needs no flags",
      .examples = {"forge init", "forge init --graph model.pb --target ios-arm64,rpi --name net"},
      .flags = flags,
      .run = [&arguments, options] { return init(arguments, *options); },
      .project_use = ProjectUse::nothing,
  };
}

}  // namespace forge::cli
