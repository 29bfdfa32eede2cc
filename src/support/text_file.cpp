#include "support/text_file.h"

#include <fmt/format.h>

#include <cstring>
#include <nlohmann/json.hpp>
#include <sstream>

namespace forge {
namespace {

Error not_text(const fs::path& path) {
  return {Fault::usage, path.string() + " is not text in UTF-8 or UTF-16",
          "save it as plain text, in UTF-8"};
}

}  // namespace

std::string from_utf16(std::string_view bytes) {
  std::u16string units(bytes.size() / 2, u'\0');
  std::memcpy(units.data(), bytes.data(), units.size() * 2);
  const std::u8string text = fs::path(units).u8string();
  return {text.begin(), text.end()};
}

std::string_view without_utf8_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.starts_with(kMark) ? text.substr(kMark.size()) : text;
}

std::string without_byte_order_mark(std::string text, const fs::path& path) {
  text.erase(0, text.size() - without_utf8_mark(text).size());
  if (text.starts_with("\xfe\xff")) {
    for (size_t at = 0; at + 1 < text.size(); at += 2) std::swap(text[at], text[at + 1]);
  }
  if (text.starts_with("\xff\xfe")) {
    try {
      text = from_utf16(text.substr(2));
    } catch (const std::runtime_error&) {
      throw not_text(path);
    }
  }
  return text;
}

std::string read_text_file(const fs::path& path, size_t max_bytes) {
  if (fs::is_regular_file(path) && fs::file_size(path) > max_bytes) {
    throw Error(Fault::usage,
                fmt::format("{} is larger than {} MB", path.string(), max_bytes / 1'000'000),
                "is this the right file?");
  }
  std::string text = without_byte_order_mark(read_file(path), path);
  if (text.find('\0') != std::string::npos || text != valid_utf8(text)) throw not_text(path);
  return text;
}

std::string valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

Words lines_of(std::string_view text) {
  std::istringstream stream(replace_all(replace_all(std::string(text), "\r\n", "\n"), "\r", "\n"));
  Words lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

}  // namespace forge
