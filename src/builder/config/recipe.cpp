#include "builder/config/recipe.h"

#include <fmt/format.h>

#include "support/hash.h"
#include "support/text.h"

namespace forge::builder {
namespace {

// Neither its text nor its hash depends on the line ends that the file was checked out with.
Patch read_patch(const std::string& name, std::string text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  text = replace_all(std::move(text), "\r\n", "\n");
  if (!text.ends_with('\n')) text += '\n';
  return {name, text, sha256(text)};
}

}  // namespace

std::string Recipe::source_key() const {
  Words fields = {source.sha256, source.folder};
  for (const auto& [path, text] : overlay_files) append(fields, {path, text});
  for (const Patch& patch : patches) fields.push_back(patch.sha256);
  return sha256_of_fields(fields).substr(0, 16);
}

Recipe read_recipe(const std::string& name, const Document& document, const Profile& profile) {
  const config::Node& settings = document.settings;
  Recipe recipe = {.name = name,
                   .version = settings.at("version").text,
                   .license = settings.at("license").text,
                   .source = read_download(settings.at("source")),
                   .overlay_files = document.overlay_files,
                   .patches = {},
                   .settings = settings,
                   .variables = profile.variables};
  for (const config::Node& variable : settings["variables"].items) {
    recipe.variables.define(variable.key, variable.patterns());
  }
  for (const config::Pattern& file : settings["patches"].patterns()) {
    const auto text = recipe.overlay_files.find(file.text);
    if (text == recipe.overlay_files.end()) {
      config::refuse(file.place, fmt::format("the recipe {} has no file '{}'", name, file.text),
                     fmt::format("put it in the folder {}/ beside the recipe's file", name));
    }
    text->second = recipe.patches.emplace_back(read_patch(file.text, text->second)).text;
  }
  return recipe;
}

}  // namespace forge::builder
