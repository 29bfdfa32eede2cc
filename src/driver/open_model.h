#pragma once

#include <memory>

#include "cli/options/arguments.h"
#include "package/model.h"

namespace forge::cli {

// As load_library(), which it calls only if the cache cannot stand in for it. It also measures and
// checks what compact weights cost.
std::unique_ptr<package::Model> open_model(const builder::Workspace& workspace,
                                           const Arguments& library);

}  // namespace forge::cli
