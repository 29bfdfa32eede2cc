#include "builder/registry.h"

#include <fmt/format.h>

#include "builder/config/search_path.h"
#include "builder/recipe/recipe.h"
#include "builder/toolchain/toolchain.h"
#include "support/host.h"
#include "support/text.h"

namespace forge::builder {
namespace {

Setting load_profile(const Catalog& profiles, const std::string& name) {
  Variables facts;
  facts.set("host_os", std::string(host::os()));
  facts.set("host_arch", std::string(host::arch()));
  return profiles.load({name, ""}, facts).settings;
}

Words target_names(const Catalog& profiles) {
  Words names = profiles.names();
  std::erase_if(names,
                [&](const auto& name) { return load_profile(profiles, name).flag("abstract"); });
  return names;
}

}  // namespace

Settings::Settings(std::vector<fs::path> folders) : folders_(std::move(folders)) {}

void Settings::override_profile(const std::string& target, const std::string& key,
                                const Pattern& value) {
  if (!target.empty()) check_target({target, value.place});
  overrides_[target].items.push_back({Setting::Kind::text, key, value.place, value.text, {}});
}

void Settings::check_target(const Pattern& name) const {
  const Catalog profiles(profile_schema(), folders_);
  if (contains(profiles.names(), name.text) && !load_profile(profiles, name.text).flag("abstract"))
    return;
  refuse(name.place, fmt::format("unknown target '{}'", name.text),
         known_names_hint(name.text, target_names(profiles)) + " (`forge targets` describes them)");
}

Profile Settings::profile(const std::string& name) const {
  check_target({name, ""});
  Setting settings = load_profile(Catalog(profile_schema(), folders_), name);
  for (const std::string& target : {std::string(), name}) {
    if (!overrides_.contains(target)) continue;
    Setting over = overrides_.at(target);
    over.place = settings.place;
    settings.merge(over);
    // Whoever asks for an older system has an Xcode that builds for it.
    if (over.find("min_os") != nullptr) settings.erase("xcode_min_os");
  }
  Profile profile = read_profile(name, settings);

  const Catalog toolchains(toolchain_schema(), folders_);
  toolchains.check_name(profile.toolchain);
  for (const Setting& entry : profile.toolchain_variables.items) {
    toolchains.check_name({entry.key, entry.place});
  }
  append(profile.imports,
         toolchains.load(profile.toolchain, profile.variables).settings["imports"].words());
  return profile;
}

std::vector<Profile> Settings::targets() const {
  std::vector<Profile> all;
  for (const std::string& name : target_names(Catalog(profile_schema(), folders_))) {
    toolchain(all.emplace_back(profile(name)));  // finds mistakes before a build would
  }
  return all;
}

Toolchain Settings::toolchain(const Profile& profile) const {
  const Catalog toolchains(toolchain_schema(), folders_);
  return read_toolchain(toolchains.load(profile.toolchain, profile.variables).settings, profile);
}

Recipe Settings::recipe(const Pattern& name, const Profile& profile) const {
  const Catalog recipes(recipe_schema(), folders_);
  return read_recipe(name.text, recipes.load(name, profile.variables), profile);
}

std::vector<std::string> Settings::recipe_names() const {
  return Catalog(recipe_schema(), folders_).names();
}

}  // namespace forge::builder
