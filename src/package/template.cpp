#include "package/template.h"

#include <fmt/format.h>

#include <kainjow/mustache.hpp>
#include <stdexcept>

#include "support/embedded_files.h"

namespace forge::package {
namespace {

namespace mustache = kainjow::mustache;

mustache::data to_mustache(const TemplateData& data) {
  mustache::data object;
  for (const auto& [key, text] : data.text) object.set(key, text);
  for (const auto& [key, items] : data.sections) {
    mustache::data list(mustache::data::type::list);
    for (const TemplateData& item : items) list.push_back(to_mustache(item));
    object.set(key, list);
  }
  return object;
}

}  // namespace

void TemplateData::set_list(const std::string& section, const std::string& key,
                            const std::vector<std::string>& values) {
  std::vector<TemplateData>& items = sections[section];
  items.clear();
  for (const std::string& value : values) items.emplace_back().text[key] = value;
}

std::string render(std::string_view name, const TemplateData& data) {
  const std::string path = fmt::format("package/templates/{}.mustache", name);
  mustache::mustache parsed{std::string(embedded_file(path))};
  if (!parsed.is_valid()) throw std::logic_error(path + ": " + parsed.error_message());
  parsed.set_custom_escape([](const std::string& text) { return text; });
  return parsed.render(to_mustache(data));
}

}  // namespace forge::package
