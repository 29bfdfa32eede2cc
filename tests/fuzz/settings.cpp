// A settings file, whose first byte says which kind it is.

#include "builder/registry.h"

#include "builder/lock/lock_file.h"
#include "builder/recipe/recipe.h"
#include "builder/toolchain/toolchain.h"
#include "cli/options/common_flags.h"
#include "cli/options/project_file.h"
#include "harness.h"

namespace forge::fuzz {
namespace {

void read_project(std::string_view text) {
  const cli::Flags flags = cli::all_of({cli::model_flags(),
                                        cli::library_flags(),
                                        cli::run_flags(),
                                        cli::verify_flags(),
                                        cli::builder_flags(),
                                        {cli::target_flag("T", "").key("targets")}});
  write_file(folder() / "forge.yaml", text);
  const cli::ProjectFile project(folder() / "forge.yaml", flags);
  for (const cli::Flag& flag : flags) {
    if (flag.file_key.empty()) continue;
    const bool has_owner = flag.is_of_model() && !project.models().empty();
    const cli::Patterns values =
        has_owner ? project.values(flag, project.models()[0]) : project.values(flag);
    flag.check(values);
  }
}

builder::Registry with_file(const std::string& kind, std::string_view text) {
  write_file(folder() / kind / kind / "mine.yaml", text);
  return builder::Registry({folder() / kind});
}

}  // namespace

void try_input(std::string_view bytes) {
  if (bytes.empty()) return;
  static const builder::Profile rpi = builder::Registry().profile("rpi");
  const std::string_view text = bytes.substr(1);
  if (bytes[0] == 'p') {
    with_file("profiles", text).profile("mine");
  } else if (bytes[0] == 't') {
    const auto toolchain = with_file("toolchains", text).toolchain(rpi.with_toolchain("mine"));
    for (const config::Node& command : toolchain.settings["commands"].items) {
      config::Variables variables = toolchain.variables;
      for (const char* name :
           {"program", "inputs", "output", "flags", "defines", "include_paths", "home"}) {
        variables.set(name, Words{"a", "b c"});
      }
      variables.expand_command(command.pattern());
    }
  } else if (bytes[0] == 'r') {
    const builder::Recipe recipe = with_file("recipes", text).recipe({"mine", ""}, rpi);
    recipe.words(recipe.settings["library"]["sources"]);
  } else if (bytes[0] == 'l') {
    builder::lock_text(builder::parse_lock(std::string(text), "forge.lock"));
  } else {
    read_project(text);
  }
}

}  // namespace forge::fuzz
