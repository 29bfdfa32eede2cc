#pragma once

#include "cli/arguments.h"
#include "package/model.h"

namespace forge::cli {

// As load_model(), which it calls only if the cache cannot stand in for it.
package::Model open_model(const builder::Workspace& workspace, const ModelArguments& arguments);

}  // namespace forge::cli
