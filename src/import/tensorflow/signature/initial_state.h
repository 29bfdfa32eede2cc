#pragma once

#include "import/tensorflow/signature/ports.h"

namespace forge::tensorflow {

// The constant that the graph initialises a variable with, if the variable is state: one that the
// outputs assign, as a streaming RNN does. Checkpoints and frozen graphs often leave those out.
// Weights never get their initial values, as that would silently give an untrained model.
class InitialState {
 public:
  InitialState(const Body& body, const Ports& ports) : body_(body), ports_(ports) {}

  std::optional<Array> of(const TfNode& variable);

 private:
  const std::set<int>& assigned();

  const Body& body_;
  const Ports& ports_;
  std::optional<std::set<int>> assigned_;
  RepeatAllowance repeats_;
};

}  // namespace forge::tensorflow
