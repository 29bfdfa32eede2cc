#include "package/output_file.h"

#include <fmt/format.h>

#include "support/hash.h"

namespace forge::package {

OutputFile OutputFile::of_text(std::string text) {
  std::string hash = forge::sha256(text);
  return {std::move(hash), std::move(text)};
}

OutputFile OutputFile::copy_of(const fs::path& original) {
  return {.sha256 = sha256_of_file(original), .original = original};
}

void add_below(const std::string& folder, OutputFiles more, OutputFiles& files) {
  for (auto& [path, file] : more) files[fmt::format("{}/{}", folder, path)] = std::move(file);
}

}  // namespace forge::package
