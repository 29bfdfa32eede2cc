#pragma once

#include "compiler/compile.h"

// A session runs large images in bands of rows if its model ends in a Bands step.
namespace forge::compiler {

// Adds that step to a model that may have a large image between two of its layers.
void mark_bands(Graph& graph, const Options& options);

// Makes it the last step again, and gives it the rules of the others. No step may change after.
void describe_steps_to_bands(Graph& graph);

}  // namespace forge::compiler
