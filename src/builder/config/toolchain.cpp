#include "builder/config/toolchain.h"

#include <fmt/format.h>

#include "builder/config/search_path.h"
#include "support/text.h"

namespace forge::builder {

Toolchain read_toolchain(const config::Node& settings, const Profile& profile) {
  Toolchain toolchain = {profile.toolchain.text, settings, profile.variables, {}};
  toolchain.serves_target = matches_facts(settings["serves"], profile.variables);
  for (const config::Node& download : settings["downloads"].items) {
    toolchain.downloads.push_back(read_download(download));
  }

  config::Node variables = settings["variables"];
  Words declared;
  for (const config::Node& variable : variables.items) declared.push_back(variable.key);
  const config::Node& from_profile = profile.toolchain_variables[toolchain.name];
  for (const config::Node& variable : from_profile.items) {
    if (contains(declared, variable.key)) continue;
    config::refuse(
        variable.place,
        fmt::format("the toolchain '{}' has no variable '{}'", toolchain.name, variable.key),
        config::known_names_hint(variable.key, declared));
  }
  variables.merge(from_profile);
  for (const config::Node& variable : variables.items) {
    toolchain.variables.define(variable.key, variable.patterns());
  }
  return toolchain;
}

}  // namespace forge::builder
