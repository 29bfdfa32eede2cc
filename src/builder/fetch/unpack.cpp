#include "builder/fetch/unpack.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "builder/fetch/host_tool.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/host.h"
#include "support/process.h"
#include "support/text.h"
#include "support/this_process.h"

namespace forge::builder {
namespace {

// The lines that `cmake -E tar` prints.
Words tar(const char* action, const fs::path& archive, const fs::path& folder) {
  Words lines;
  Environment environment = own_environment();
  // Or a name that is not ASCII fails wherever no locale is set, as in a container.
  if (host::os() == "linux") environment["LC_ALL"] = "C.UTF-8";
  const ProcessResult result =
      run_or_throw({.arguments = {host_tool("cmake"), "-E", "tar", action, archive.string()},
                    .folder = folder,
                    .environment = environment,
                    .on_line = [&](std::string_view line) { lines.emplace_back(line); }},
                   "unpack " + archive.string());
  // On a full disk it only warns, and leaves holes in the files.
  if (!result.err.empty()) {
    throw Error(Fault::tool, "cannot unpack " + archive.string(),
                fmt::format("perhaps there is no space left for {}; CMake says: {}",
                            folder.string(), result.err.substr(0, result.err.find('\n'))));
  }
  return lines;
}

[[noreturn]] void refuse_entry(const fs::path& archive, const std::string& name) {
  config::refuse(archive.string(),
                 fmt::format("the entry '{}' leads out of the archive's folder", name),
                 "forge unpacks no such archive; pack the sources again without it");
}

// As the most forgiving file system would take it.
fs::path comparable(const std::string& name) {
  const fs::path path = fs::path(lower_case(replace_all(name, "\\", "/"))).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

// CMake writes an entry wherever its name says, even through a link that it has just made.
void check_entries(const fs::path& archive, const fs::path& folder) {
  const Words names = tar("tf", archive, folder);
  const Words details = tar("tvf", archive, folder);
  std::map<fs::path, size_t> links;
  for (size_t i = 0; i < names.size(); ++i) {
    if (details.at(i).starts_with('l')) links[comparable(names[i])] = i;
  }

  const auto check = [&](const std::string& name, size_t entry) {
    const fs::path written = replace_all(name, "\\", "/");
    if (written.has_root_path() || std::ranges::count(written, "..") > 0)
      refuse_entry(archive, name);
    for (fs::path part = comparable(name); !part.empty(); part = part.parent_path()) {
      const auto link = links.find(part);
      if (link != links.end() && link->second != entry) refuse_entry(archive, name);
    }
  };
  constexpr std::string_view kHardLink = " link to ";
  for (size_t i = 0; i < names.size(); ++i) {
    check(names[i], i);
    for (size_t at = 0; (at = details[i].find(kHardLink, at)) != std::string::npos; ++at) {
      check(details[i].substr(at + kHardLink.size()), i);
    }
  }
}

void check_links(const fs::path& archive, const fs::path& folder) {
  const fs::path root = fs::canonical(folder);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_symlink()) continue;
    const fs::path target = entry.path().parent_path() / fs::read_symlink(entry);
    if (is_within(fs::weakly_canonical(target), root)) continue;
    refuse_entry(archive, entry.path().lexically_relative(root).generic_string());
  }
}

fs::path wanted_part(const FetchedArchive& archive, const fs::path& folder) {
  if (const std::string& wanted = archive.download->folder; !wanted.empty()) {
    const fs::path part = (folder / wanted).lexically_normal();
    if (!is_within(part, folder) || !fs::is_directory(part)) {
      config::refuse(archive.path.string(),
                     fmt::format("the archive holds no folder '{}'", wanted));
    }
    return part;
  }
  const std::vector<fs::path> top(fs::directory_iterator(folder), fs::directory_iterator{});
  return top.size() == 1 && fs::is_directory(top[0]) ? top[0] : folder;
}

}  // namespace

fs::path unpack(const FetchedArchive& archive, const fs::path& folder) {
  fs::create_directories(folder);
  check_entries(archive.path, folder);
  tar("xf", archive.path, folder);
  // A mirror's file may have been replaced meanwhile.
  if (sha256_of_file(archive.path) != archive.download->sha256) {
    throw Error(Fault::tool, archive.path.string() + " changed while it was unpacked", "try again");
  }
  fs::path part = wanted_part(archive, folder);
  check_links(archive.path, part);
  return part;
}

}  // namespace forge::builder
