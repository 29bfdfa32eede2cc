#include "builder/toolchain/discovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "builder/engine/environment.h"
#include "support/batch_file.h"
#include "support/error.h"
#include "support/host.h"
#include "support/log.h"
#include "support/text.h"

namespace forge::builder {
namespace {

using Found = std::optional<std::string>;

// "27.2.1" is newer than "9.0".
std::vector<uint64_t> version_of(const fs::path& folder) {
  std::vector<uint64_t> numbers;
  std::istringstream name(replace_all(folder.filename().string(), ".", " "));
  for (uint64_t number = 0; name >> number;) numbers.push_back(number);
  return numbers;
}

// A last part of "*" stands for the folder there whose name is the newest version.
Found existing_folder(const fs::path& pattern) {
  const bool is_wild = pattern.filename() == "*";
  const fs::path folder = is_wild ? pattern.parent_path() : pattern;
  if (!fs::is_directory(folder)) return std::nullopt;
  if (!is_wild) return fs::absolute(folder).string();
  std::vector<fs::path> versions;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_directory() && !version_of(entry).empty()) versions.push_back(entry);
  }
  if (versions.empty()) return std::nullopt;
  return fs::absolute(std::ranges::max(versions, {}, version_of)).string();
}

class Finder {
 public:
  explicit Finder(config::Variables& variables) : variables_(variables) {}

  void find(const config::Node& entry) {
    reason_.clear();
    const Found value = look_for(entry);
    if (!value && entry.find("hint") != nullptr) {
      const config::Node* what = entry.find("what");
      throw Error(Fault::tool,
                  fmt::format("cannot find {}{}{}",
                              what != nullptr ? variables_.expand_one(what->pattern()) : entry.key,
                              reason_.empty() ? "" : ": ", reason_),
                  variables_.expand_one(entry["hint"].pattern()));
    }
    variables_.set(entry.key, value ? Words{*value} : Words{});
    if (value) log::detail(fmt::format("found {}: {}", entry.key, *value));
    // The others are only steps on the way, such as the user's home folder.
    if (value && entry.find("hint") != nullptr) discovery_.values.push_back(*value);
  }

  const Discovery& discovery() const { return discovery_; }

 private:
  Found look_for(const config::Node& entry) {
    for (const std::string& name : entry["variable"].words()) {
      if (const Found value = host::variable(name)) return chosen_by_user(entry, name, *value);
    }
    for (const std::string& name : variables_.expand(entry["program"].patterns())) {
      if (Found path = program(name)) return path;
    }
    for (const std::string& pattern : variables_.expand(entry["folder"].patterns())) {
      if (Found path = existing_folder(pattern)) return path;
    }
    if (const config::Node* command = entry.find("command")) return first_line_of(*command);
    if (const config::Node* file = entry.find("batch_file"))
      return run_batch_file(*file, entry["keep"]);
    return std::nullopt;
  }

  // The user's choice is never skipped for another.
  Found chosen_by_user(const config::Node& entry, const std::string& name,
                       const std::string& value) {
    reason_ = fmt::format("{} is '{}', which is not there", name, value);
    if (entry.find("program") != nullptr) return program(value);
    return entry.find("folder") != nullptr ? existing_folder(value) : value;
  }

  Found program(const std::string& name) const {
    const auto own_path = discovery_.environment.find("PATH");
    const auto path = own_path == discovery_.environment.end()
                          ? find_program(name)
                          : find_program(name, host::split_folders(own_path->second));
    return path ? Found(path->string()) : std::nullopt;
  }

  // It sees the user's whole environment, in which DEVELOPER_DIR and its like choose an
  // installation.
  Found first_line_of(const config::Node& command) {
    const ProcessResult result = run_process({variables_.expand_command(command.pattern())});
    const auto first_line = [](const std::string& text) {
      return text.substr(0, text.find_first_of("\r\n"));
    };
    reason_ = first_line(result.err);
    std::string line = first_line(result.out);
    return result.ok() && !line.empty() ? Found(std::move(line)) : std::nullopt;
  }

  Found run_batch_file(const config::Node& file, const config::Node& kept) {
    const Words command = variables_.expand_command(file.pattern());
    Environment left;
    try {
      left = environment_after(command, inherited_environment());
    } catch (const Error& error) {
      reason_ = error.what();
      return std::nullopt;
    }
    Words values = command;
    for (const std::string& name : kept.words()) {
      if (!left.contains(name)) {
        reason_ = fmt::format("{} did not set {}", command[0], name);
        return std::nullopt;
      }
      discovery_.environment[name] = left[name];
      if (name != "PATH") values.push_back(left[name]);
    }
    return join(values, " ");
  }

  config::Variables& variables_;
  Discovery discovery_;
  std::string reason_;  // why the last entry was not found, if there is more to say
};

}  // namespace

Discovery discover(const config::Node& find, config::Variables& variables) {
  Finder finder(variables);
  for (const config::Node& entry : find.items) finder.find(entry);
  return finder.discovery();
}

}  // namespace forge::builder
