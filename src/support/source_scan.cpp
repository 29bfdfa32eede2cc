#include "support/source_scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "support/text_file.h"

namespace forge {
namespace {

bool is_name_character(char c) {
  return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
}

std::string_view trimmed(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

std::string_view leading_name(std::string_view text) {
  return text.substr(0, std::ranges::find_if_not(text, is_name_character) - text.begin());
}

// What follows each `#directive`, up to the end of its line.
std::vector<std::string_view> operands_of(std::string_view directive, std::string_view text) {
  text = without_utf8_mark(text);
  std::vector<std::string_view> operands;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    std::string_view line = trimmed(text.substr(start, end - start));
    start = end + 1;
    if (!line.starts_with('#')) continue;
    line = trimmed(line.substr(1));
    if (leading_name(line) == directive) operands.push_back(trimmed(line.substr(directive.size())));
  }
  return operands;
}

std::vector<std::string> includes_between(char open, char close, std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view operand : operands_of("include", text)) {
    if (operand.starts_with(open))
      names.emplace_back(operand.substr(1, operand.find(close, 1) - 1));
  }
  return names;
}

void collect_included(const fs::path& file, const std::vector<fs::path>& folders,
                      std::set<fs::path>& all) {
  if (!all.insert(file.lexically_normal()).second) return;
  const auto follow = [&](const std::string& name, const std::vector<fs::path>& places) {
    const auto holds_it = [&](const fs::path& place) { return fs::is_regular_file(place / name); };
    const auto place = std::ranges::find_if(places, holds_it);
    if (place != places.end()) collect_included((*place / name).lexically_normal(), folders, all);
  };
  std::vector<fs::path> near_first = folders;
  near_first.insert(near_first.begin(), file.parent_path());

  const std::string text = read_file(file);
  for (const std::string& name : quoted_includes(text)) follow(name, near_first);
  for (const std::string& name : bracketed_includes(text)) follow(name, folders);
}

}  // namespace

std::set<fs::path> with_included_files(const std::vector<fs::path>& files,
                                       const std::vector<fs::path>& include_folders) {
  std::set<fs::path> all;
  for (const fs::path& file : files) collect_included(file, include_folders, all);
  return all;
}

std::vector<std::string> quoted_includes(std::string_view text) {
  return includes_between('"', '"', text);
}

std::vector<std::string> bracketed_includes(std::string_view text) {
  return includes_between('<', '>', text);
}

std::string c_string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    const bool is_plain = is_name_character(c) || c == '.';
    literal +=
        is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::set<std::string> identifiers_starting(std::string_view prefix,
                                           const std::vector<std::string>& texts) {
  std::set<std::string> names;
  for (const std::string_view text : texts) {
    for (size_t at = 0; (at = text.find(prefix, at)) != std::string_view::npos; ++at) {
      if (at == 0 || !is_name_character(text[at - 1])) names.emplace(leading_name(text.substr(at)));
    }
  }
  for (const std::string& text : texts) {
    for (const std::string_view operand : operands_of("define", text)) {
      names.erase(std::string(leading_name(operand)));
    }
  }
  return names;
}

}  // namespace forge
