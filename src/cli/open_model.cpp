#include "cli/open_model.h"

#include "cli/load.h"
#include "model/fingerprint.h"

namespace forge::cli {

package::Model open_model(const builder::Workspace& workspace, const ModelArguments& arguments) {
  const model::Selection selection = to_selection(arguments);
  const auto compile = [arguments] {
    LoadedModel loaded = load_model(arguments);
    return package::Compilation{std::move(loaded.compiled), loaded.files};
  };
  return {workspace,
          {.title = arguments.graph,
           .files = model::files_in_reach(selection),
           .choices = model::to_words(selection),
           .optimize = arguments.optimize.empty() ? "speed" : arguments.optimize,
           .compile = compile}};
}

}  // namespace forge::cli
