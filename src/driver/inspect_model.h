#pragma once

#include "driver/specs.h"
#include "inspect/dot.h"
#include "inspect/summary.h"

// `forge inspect`. With no signature named and no default one, each takes the first.
namespace forge::driver {

struct InspectReport {
  Words signatures;       // all that the model has
  std::string signature;  // the one that is summarised, if any
  inspect::Summary summary;
};

InspectReport summarise_model(const ModelSpec& model);

// In Graphviz's language.
std::string draw_model(const ModelSpec& model, inspect::Stage stage);

// "import", and then the compiler's passes.
Words stage_names();
// The graph's text form after one of those.
std::string print_model(const ModelSpec& model, const std::string& stage, bool shows_origins);

}  // namespace forge::driver
