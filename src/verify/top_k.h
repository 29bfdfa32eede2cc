#pragma once

#include "verify/compare.h"

namespace forge::verify {

// Whether enough rows have the same k best classes, in any order. The last axis is the classes.
// Where the expected scores tie but for rounding, either class will do. `name` is for the usage
// error about an output that has no more than k classes.
Comparison compare_top_k(const Array& actual, const Array& expected, int k, double min_agreement,
                         const std::string& name);

}  // namespace forge::verify
