#pragma once

#include "cli/options/arguments.h"
#include "compiler/compile.h"

// From the --image flags to what a Program stores.
namespace forge::cli {

// For `arguments.model`, whose lowered graph this is. A model that takes no pictures gets none.
rt::ImageRecord image_settings(const Arguments& arguments, const Graph& graph);

// A usage error if image-input is asked for, and no model takes pictures.
void require_image_model(const Arguments& arguments, const std::vector<compiler::Part>& parts);

}  // namespace forge::cli
