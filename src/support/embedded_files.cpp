#include "support/embedded_files.h"

#include <string>

#include "support/error.h"

namespace forge {

std::vector<EmbeddedFile> embedded_files_below(std::string_view folder) {
  const std::string prefix = std::string(folder) + '/';
  std::vector<EmbeddedFile> found;
  for (const EmbeddedFile& file : all_embedded_files()) {
    if (file.path.starts_with(prefix)) found.push_back(file);
  }
  return found;
}

std::optional<std::string_view> find_embedded_file(std::string_view path) {
  for (const EmbeddedFile& file : all_embedded_files()) {
    if (file.path == path) return file.text;
  }
  return std::nullopt;
}

std::string_view embedded_file(std::string_view path) {
  if (const auto text = find_embedded_file(path)) return *text;
  throw Error(Fault::tool, "this copy of forge was built without " + std::string(path),
              "build forge again from a complete checkout");
}

}  // namespace forge
