#pragma once

#include "compiler/quantize/integer_plan.h"

namespace forge::compiler {

// The calibrated graph with the plan's steps in int8, and conversions where those meet float32.
// A value of the original that a float32 step reads keeps its number. Most of the conversions back
// are unused, so simplify() must follow.
Graph integer_graph(const Calibration& calibration, const IntegerPlan& plan);

}  // namespace forge::compiler
