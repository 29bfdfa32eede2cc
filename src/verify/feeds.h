#pragma once

#include <map>

#include "compiler/compile.h"
#include "import/selection.h"

namespace forge::verify {

// Arrays by the names that the user typed.
using Feeds = std::vector<std::pair<std::string, Array>>;

// Makes each feed an input of the selection.
void select_feeds(const Feeds& feeds, importer::Selection& selection);

enum class Unfed { refuse, seed };

// An array for each of the model's inputs. Seeded ones are the same on every host.
std::vector<Array> arrange_inputs(const std::vector<compiler::Port>& ports,
                                  const std::map<std::string, std::string>& input_names,
                                  const Feeds& feeds, Unfed unfed);

}  // namespace forge::verify
