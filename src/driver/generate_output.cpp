#include "driver/generate_output.h"

#include <fmt/format.h>

#include "cli/commands/lock.h"
#include "cli/output.h"
#include "driver/open_model.h"
#include "driver/open_workspace.h"
#include "driver/weight_error.h"
#include "support/text.h"

namespace forge::cli {
namespace {

Words suitable_targets(const Arguments& arguments, const ProductKind& kind,
                       const builder::Registry& registry) {
  Words targets;
  for (const std::string& target : arguments.targets) {
    if (kind.systems.empty() || contains(kind.systems, registry.profile(target).os)) {
      targets.push_back(target);
    } else if (arguments.typed.contains("--target")) {
      throw Error(Fault::usage,
                  fmt::format("{} is not for {}; it serves {}", kind.name, target,
                              join(kind.systems, ", ")),
                  "try --target " + join(kind.default_targets, ","));
    }
  }
  return targets.empty() ? kind.default_targets : targets;
}

}  // namespace

Flags product_flags(Arguments& arguments, const std::vector<ProductKind>& kinds, std::string& kind,
                    std::string& out) {
  Words names;
  for (const ProductKind& known : kinds) names.push_back(known.name);
  return all_of({
      {Flag("kind", &kind, join(names, "|"), "What to write").one_of(names).required()},
      model_flags(arguments),
      {
          target_flag(arguments, "T[,T...]", "What to build for (default: by the kind)")
              .key("targets"),
          Flag("--name", &arguments.name, "N", "The start of every C name (default: the model's)"),
          Flag("--out", &out, "DIR", "Where to write it (default: in out)"),
          locked_flag(arguments),
          feed_flag(arguments),
      },
      library_flags(arguments),
      builder_flags(arguments),
  });
}

Flag force_flag(bool& force) {
  return {"--force", &force, "", "Replace files that you edited, keeping each as FILE.orig"};
}

ProductKind kind_named(const std::string& name, const std::vector<ProductKind>& kinds) {
  return *std::ranges::find(kinds, name, &ProductKind::name);
}

int make_product(Arguments arguments, const ProductKind& kind, const std::string& out,
                 const ProductWriter& write) {
  const builder::Workspace workspace = workspace_for(arguments);
  arguments.targets = suitable_targets(arguments, kind, workspace.registry);
  const package::Build build(workspace, {.targets = arguments.targets,
                                         .model_path = arguments.model.graph,
                                         .name = arguments.name,
                                         .out = out});
  const Lock lock(arguments, workspace);
  const auto opened = open_model(workspace, each_library(arguments).at(0));
  package::Model& model = *opened;
  const std::vector<fs::path> written = write(build, model);
  model.repeat_messages();
  lock.save();

  if (!arguments.json) {
    print_ports(model.outline());
    for (const fs::path& path : written) fmt::print("wrote    {}\n", path.string());
    return 0;
  }
  Json json = ports_json(build.name(), model.outline());
  report_weight_errors(model.outline(), model.record().weight_errors, json);
  json["kind"] = kind.name;
  json["targets"] = arguments.targets;
  for (const fs::path& path : written) json["written"].push_back(path.string());
  print_json(json);
  return 0;
}

}  // namespace forge::cli
