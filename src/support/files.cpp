#include "support/files.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "support/error.h"

namespace forge {

std::string read_file(const fs::path& path) {
  std::error_code error;
  const auto size = fs::file_size(path, error);
  if (error) {
    throw Error(Fault::usage, fmt::format("cannot read {}: {}", path.string(), error.message()));
  }
  std::string contents(size, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(contents.data(), static_cast<std::streamsize>(size))) {
    throw Error(Fault::usage,
                fmt::format("cannot read {}: {}", path.string(), std::strerror(errno)));
  }
  return contents;
}

void write_file(const fs::path& path, std::string_view contents) {
  std::error_code reported_by_the_write;
  fs::create_directories(path.parent_path(), reported_by_the_write);
  std::ofstream file(path, std::ios::binary);
  file.write(contents.data(), static_cast<std::streamsize>(contents.size()));
  file.close();
  if (!file) {
    throw Error(Fault::tool,
                fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace forge
