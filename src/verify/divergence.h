#pragma once

#include "verify/trial.h"

namespace forge::verify {

// Where a mismatch starts.
struct Divergence {
  std::string node;  // as the model names it; empty if none could be found
  std::string message;
};

// For a trial whose outputs were wrong when `run` ran it. If the reference kernels get them right,
// this runs cuts of the model in both ways, and looks for the first node on which the two differ.
// If they get them wrong too, it looks for the first of the case's recorded tensors that they miss.
Divergence find_divergence(const Trial& trial, const Run& run);

}  // namespace forge::verify
