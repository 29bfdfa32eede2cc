#pragma once

#include "model/ports.h"

namespace forge::model {

// The constant that the graph initialises a variable with, if the variable is state: one that the
// outputs assign, as a streaming RNN does. Checkpoints and frozen graphs often leave those out.
// Weights never get their initial values, as that would silently give an untrained model.
std::optional<Array> initial_state(const Body& body, const Ports& ports, const TfNode& variable,
                                   RepeatAllowance& repeats);

}  // namespace forge::model
