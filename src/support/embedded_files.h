#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace forge {

// A text file that is built into the program. Its path is the one in the checkout, less any
// "src/": "profiles/rpi.yaml", "runtime/api.h", "package/templates/main.c".
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

// Sorted by path.
std::span<const EmbeddedFile> all_embedded_files();

// Those at any depth below a folder, which is given with no slash at its end.
std::vector<EmbeddedFile> embedded_files_below(std::string_view folder);

std::optional<std::string_view> find_embedded_file(std::string_view path);

// For a file that forge cannot work without.
std::string_view embedded_file(std::string_view path);

}  // namespace forge
