#pragma once

#include "graph/graph.h"
#include "runtime/params/half_params.h"

// Elementwise nodes as a series of HalfAffine steps.
namespace forge::compiler {

struct AffineOperand {
  enum class Kind { number, value, step };

  Kind kind = Kind::number;
  float number = 0;
  ValueId index = 0;  // of the value, or of the earlier step whose result it is
};

struct AffineStep {
  AffineOperand x;  // which has the output's shape
  AffineOperand scale = {.number = 1};
  AffineOperand offset = {};
  rt::HalfAffineParams params = {};
};

// The last one gives the node's output. None if the node cannot be written so.
std::vector<AffineStep> as_affine_steps(const Graph& graph, const Node& node);

}  // namespace forge::compiler
