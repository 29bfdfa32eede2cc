#pragma once

#include "graph/array.h"

namespace forge::verify {

// A limit on the error, as a share of the largest expected magnitude.
struct Tolerance {
  double limit = 1e-4;
  bool of_mean = false;  // the mean error counts, rather than the largest
};

struct Comparison {
  bool passed = false;
  double error = 0;  // in the tolerance's terms
  std::string message;
};

// Types, shapes, integers, NaNs and infinities must match exactly.
Comparison compare(const Array& actual, const Array& expected, const Tolerance& tolerance);

}  // namespace forge::verify
