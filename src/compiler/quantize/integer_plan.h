#pragma once

#include <set>

#include "compiler/quantize/calibration.h"

namespace forge::compiler {

// Which steps compute with integers.
struct IntegerPlan {
  std::vector<bool> is_integer;  // by step
  std::set<ValueId> bytes;       // the values that those give as int8; the rest are float32
};

// The layers are integer, but for those in `float_layers`, which are places in
// Calibration::layers(). Any other step is integer only if it lies on a way from one such layer to
// another, so that a tensor is converted as seldom as may be.
IntegerPlan plan_integers(const Calibration& calibration, std::span<const size_t> float_layers);

// Only that layer is integer, with its output rounded as it would be among the others.
IntegerPlan plan_one_layer(const Calibration& calibration, size_t layer);

}  // namespace forge::compiler
