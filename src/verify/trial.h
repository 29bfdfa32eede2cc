#pragma once

#include <map>

#include "compiler/compile.h"
#include "model/load.h"
#include "verify/compare.h"

namespace forge::verify {

// Arrays by the names that the user typed.
using Feeds = std::vector<std::pair<std::string, Array>>;

// Makes each feed an input of the selection.
void select_feeds(const Feeds& feeds, model::Selection& selection);

enum class Unfed { refuse, seed };

// An array for each of the model's inputs. Seeded ones are the same on every host.
std::vector<Array> arrange_inputs(const std::vector<compiler::Port>& ports,
                                  const std::map<std::string, std::string>& input_names,
                                  const Feeds& feeds, Unfed unfed);

// A model, its inputs, and what it should give for them.
struct Trial {
  compiler::CompiledModel model;
  std::vector<Array> inputs;
  std::vector<Array> expected;
  Tolerance tolerance;
};

// From a folder with a case.json.
Trial load_case(const std::filesystem::path& folder);

// Expects what the plain kernels give on the graph with nothing fused.
Trial against_reference(const model::Selection& selection, const Feeds& feeds);

}  // namespace forge::verify
