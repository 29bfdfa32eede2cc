#include "feed/sample_files.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace forge::feed {
namespace {

bool is_clutter(const fs::path& path) {
  const std::string name = lower_case(path.filename().string());
  return name.starts_with('.') || name == "__macosx" || name == "thumbs.db" ||
         name == "desktop.ini";
}

}  // namespace

std::vector<fs::path> sample_files(const fs::path& path) {
  if (!fs::exists(path)) {
    throw Error(Fault::usage, "--calibrate: " + path.string() + " does not exist",
                "pass a folder of samples, or a .npy file with one in each row");
  }
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    if (is_clutter(entry->path())) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files, {}, [](const fs::path& file) { return file.generic_string(); });
  return files;
}

}  // namespace forge::feed
