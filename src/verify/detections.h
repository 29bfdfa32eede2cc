#pragma once

#include "verify/rules.h"

namespace forge::verify {

// Pairs each expected box with an actual one of the same class that overlaps it, whatever their
// order, and then compares the pairs' scores and other rows. The arrays are by output, and so is
// the result, which has an entry for each output that rules.detections names.
std::map<size_t, Comparison> compare_detections(const std::vector<Array>& actual,
                                                const std::vector<Array>& expected,
                                                const Rules& rules,
                                                const std::vector<compiler::Port>& ports);

}  // namespace forge::verify
