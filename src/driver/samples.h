#pragma once

#include "driver/compile_library.h"
#include "verify/error_budget.h"

// The inputs that a model is calibrated on, or that its error is measured on.
//
// `graph` is lowered at least as far as its inputs are final. `library_inputs` are those of all the
// library's models, as each takes only the samples that it has an input for.
namespace forge::driver {

std::vector<compiler::Port> inputs_of(const std::vector<compiler::Part>& parts);

// Those of --calibrate, shuffled in a fixed way.
verify::Samples calibration_samples(const Graph& graph, const ModelSpec& model,
                                    const InputNames& input_names,
                                    const std::vector<compiler::Port>& library_inputs);

// A few dozen of those, if there are any. Otherwise those of --feed, with the other inputs seeded.
verify::Samples measuring_samples(const Graph& graph, const ModelSpec& model,
                                  const InputNames& input_names,
                                  const std::vector<compiler::Port>& library_inputs);

}  // namespace forge::driver
