#include "builder/toolchain/system_headers.h"

#include <sstream>

#include "builder/engine/cache.h"
#include "builder/engine/environment.h"
#include "support/error.h"
#include "support/file_tree.h"
#include "support/hash.h"
#include "support/text.h"

namespace forge::builder {
namespace {

constexpr const char* kHashFile = "tree.sha256";

// GCC and Clang print them with -v, each on a line of its own after a blank.
std::vector<fs::path> listed_by_compiler(const InstalledToolchain& toolchain,
                                         const config::Node& command) {
  const ScratchFolder scratch;
  write_file(scratch.path() / "empty.cpp", "");
  config::Variables variables = toolchain.variables;
  variables.set("inputs", "empty.cpp");
  Environment environment = toolchain.environment;
  environment.merge(inherited_environment());
  const ProcessResult result =
      run_process({.arguments = variables.expand_command(command.pattern()),
                   .folder = scratch.path(),
                   .environment = environment});
  std::vector<fs::path> folders;
  std::istringstream lines(replace_all(result.err, "\r", ""));
  bool is_in_list = false;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(' ')) {
      is_in_list = line.ends_with("search starts here:");
    } else if (is_in_list && !line.ends_with("(framework directory)")) {
      folders.emplace_back(line.substr(1));
    }
  }
  return folders;
}

std::vector<fs::path> named_by_flags(const Words& flags) {
  std::vector<fs::path> paths;
  for (size_t at = 0; at < flags.size(); ++at) {
    for (const std::string_view option : {"-I", "-isystem", "-idirafter", "-iquote", "-include"}) {
      if (!flags[at].starts_with(option)) continue;
      const bool is_apart = flags[at] == option && at + 1 < flags.size();
      paths.emplace_back(is_apart ? flags[at + 1] : flags[at].substr(option.size()));
    }
  }
  return paths;
}

std::string sha256_if_readable(const fs::path& file) try {
  return sha256_of_file(file);
} catch (const Error&) {  // nor can the compiler read it
  return "";
}

}  // namespace

std::vector<fs::path> system_include_paths(const InstalledToolchain& toolchain) {
  const config::Variables& variables = toolchain.variables;
  std::vector<fs::path> paths = named_by_flags(variables.expand({{"$profile_flags", ""}}));
  if (const config::Node* command = toolchain.settings["commands"].find("list_include_paths")) {
    append(paths, listed_by_compiler(toolchain, *command));
  } else if (!toolchain.settings.flag("has_no_sdk")) {
    for (const fs::path sysroot : variables.expand({{"$sysroot", ""}})) {
      append(paths, {sysroot / "include", sysroot / "usr/include", sysroot / "usr/local/include"});
    }
  }
  if (const auto list = toolchain.environment.find("INCLUDE");
      list != toolchain.environment.end()) {
    std::istringstream folders(list->second);
    for (std::string folder; std::getline(folders, folder, ';');) paths.emplace_back(folder);
  }
  // Commands run in a private folder, where a relative path names one of the plan's own files.
  std::erase_if(paths, [](const fs::path& path) { return !path.is_absolute(); });
  return paths;
}

std::string sha256_of_trees(const Workspace& workspace, const std::vector<fs::path>& roots) {
  const std::vector<StampedFile> files = files_below(roots);
  if (files.empty()) return "";
  Words stamps;
  for (const StampedFile& file : files) append(stamps, {file.path.string(), file.stamp});
  const std::string key = sha256_of_fields(stamps).substr(0, kKeyDigits);
  Cache& cache = open_cache(workspace);
  if (cache.has(key, kHashFile)) return read_file(cache.path_of(key, kHashFile));

  Words contents;
  for (const StampedFile& file : files) {
    append(contents, {file.path.string(), sha256_if_readable(file.path)});
  }
  std::string hash = sha256_of_fields(contents);
  const ScratchFolder scratch(cache.work_folder());
  write_file(scratch.path() / kHashFile, hash);
  cache.keep(key, scratch.path() / kHashFile, {"hash " + roots[0].string()});
  return hash;
}

}  // namespace forge::builder
