#include "support/resources.h"

#include <string>

#include "support/error.h"

namespace forge {

std::vector<Resource> resources_below(std::string_view folder) {
  const std::string prefix = std::string(folder) + '/';
  std::vector<Resource> found;
  for (const Resource& file : all_resources()) {
    if (file.path.starts_with(prefix)) found.push_back(file);
  }
  return found;
}

std::optional<std::string_view> find_resource(std::string_view path) {
  for (const Resource& file : all_resources()) {
    if (file.path == path) return file.text;
  }
  return std::nullopt;
}

std::string_view resource(std::string_view path) {
  if (const auto text = find_resource(path)) return *text;
  throw Error(Fault::tool, "this copy of forge was built without " + std::string(path),
              "build forge again from a complete checkout");
}

}  // namespace forge
