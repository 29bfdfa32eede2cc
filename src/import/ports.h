#pragma once

#include "import/load.h"

// What a Selection changes of the inputs and outputs that any importer gave.
namespace forge::importer {

// The place among the graph's outputs of the one that the user's name stands for.
std::optional<size_t> find_output(const Graph& graph, const Selection& selection,
                                  const std::string& name);

// The selection with one choice for each input that has an alias, under the model's own name.
Selection with_aliases_resolved(Selection selection);

// Gives the inputs their aliases.
void rename_inputs(const Selection& selection, LoadedGraph& loaded);

}  // namespace forge::importer
