#include "package/generators/pbxproj.h"

#include <fmt/format.h>

#include <algorithm>

#include "package/names.h"
#include "support/hash.h"
#include "support/text.h"

namespace forge::package {
namespace {

std::string quoted(const std::string& text) {
  const auto is_bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  if (!text.empty() && std::ranges::all_of(text, is_bare)) return text;
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::string write(const Pbxproj::Value& value, const std::string& indent) {
  if (value.is_string()) return quoted(value.get_ref<const std::string&>());
  const std::string inner = indent + '\t';
  std::string text = value.is_array() ? "(\n" : "{\n";
  for (const auto& item : value.items()) {
    const std::string written = write(item.value(), inner);
    text += value.is_array() ? fmt::format("{}{},\n", inner, written)
                             : fmt::format("{}{} = {};\n", inner, quoted(item.key()), written);
  }
  return text + indent + (value.is_array() ? ')' : '}');
}

}  // namespace

std::string Pbxproj::id(const std::string& isa, const std::string& role) const {
  return upper_case(sha256_of_fields({name_, isa, role}).substr(0, 24));
}

std::string Pbxproj::add(const std::string& isa, const std::string& role, Value fields) {
  fields["isa"] = isa;
  objects_[id(isa, role)] = std::move(fields);
  return id(isa, role);
}

std::string Pbxproj::text(const std::string& root_id) const {
  const Value file = {{"archiveVersion", "1"},
                      {"classes", Value::object()},
                      {"objectVersion", "56"},  // Xcode 14's
                      {"objects", objects_},
                      {"rootObject", root_id}};
  return "// !$*UTF8*$!\n" + write(file, "") + '\n';
}

}  // namespace forge::package
