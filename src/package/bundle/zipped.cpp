#include "package/bundle/zipped.h"

#include <set>

namespace forge::package {

void add_entries(const std::string& folder, const OutputFiles& files,
                 std::vector<ZipEntry>& entries) {
  for (const auto& [path, file] : files) {
    entries.push_back({(fs::path(folder) / path).generic_string(),
                       file.original.empty() ? file.text : read_file(file.original)});
  }
}

std::vector<fs::path> publish_all(const fs::path& done, const fs::path& out) {
  std::vector<fs::path> published;
  for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(done), {})) {
    publish(file, published.emplace_back(out / file.filename()));
  }
  return published;
}

}  // namespace forge::package
