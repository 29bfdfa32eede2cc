#include "feed/sample_files.h"

#include <algorithm>
#include <map>
#include <set>

#include "support/error.h"
#include "support/text.h"

namespace forge::feed {
namespace {

// Between kinds that are as common, the first is chosen.
enum class FileKind { image, sound, array, table, text, other };

FileKind kind_of(const fs::path& file) {
  using enum FileKind;
  static const std::map<std::string, FileKind> kinds = {
      {".jpg", image}, {".jpeg", image}, {".png", image}, {".wav", sound}, {".npy", array},
      {".npz", array}, {".csv", table},  {".tsv", table}, {".txt", text}};
  const auto found = kinds.find(lower_case(file.extension().string()));
  return found == kinds.end() ? other : found->second;
}

// Annotations may outnumber the photos or sounds that they describe, but a few stray photos do not
// make samples.
FileKind kind_of_samples(const std::vector<fs::path>& files) {
  constexpr size_t kMediaWeight = 4;
  std::map<FileKind, size_t> votes;
  for (const fs::path& file : files) {
    const FileKind kind = kind_of(file);
    votes[kind] += kind <= FileKind::array ? kMediaWeight : 1;
  }
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

bool is_clutter(const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  return name.starts_with('.') || name == "__macosx" || name == "thumbs.db" ||
         name == "desktop.ini";
}

// It follows links, and enters each folder once.
void list_files(const fs::path& folder, std::set<fs::path>& entered, std::vector<fs::path>& files) {
  if (!entered.insert(fs::canonical(folder)).second) return;
  std::vector<fs::path> paths(fs::directory_iterator(folder), fs::directory_iterator{});
  std::ranges::sort(paths, {}, [](const fs::path& path) { return path.filename().u8string(); });
  for (const fs::path& path : paths) {
    if (is_clutter(path)) continue;
    if (fs::is_directory(path)) list_files(path, entered, files);
    if (fs::is_regular_file(path)) files.push_back(path);
  }
}

}  // namespace

SampleFiles sample_files(const fs::path& path) {
  constexpr const char* kHint =
      "pass a folder of JPEG, PNG, WAV, CSV, .npy or .npz files, or a .npy file with the samples "
      "on its first axis";
  if (!fs::exists(path))
    throw Error(Fault::usage, "--calibrate: there is no " + path.string(), kHint);
  if (!fs::is_directory(path)) return {{path}, {}};
  std::set<fs::path> entered;
  std::vector<fs::path> files;
  list_files(path, entered, files);
  if (files.empty())
    throw Error(Fault::usage, "--calibrate: there are no files in " + path.string(), kHint);
  const FileKind kind = kind_of_samples(files);
  SampleFiles sorted;
  for (const fs::path& file : files)
    (kind_of(file) == kind ? sorted.samples : sorted.others).push_back(file);
  return sorted;
}

}  // namespace forge::feed
