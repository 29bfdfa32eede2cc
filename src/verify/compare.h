#pragma once

#include "graph/array.h"

namespace forge::verify {

// A limit on the error, as a share of the largest expected magnitude.
struct Tolerance {
  double limit = 1e-4;
  bool of_mean = false;          // the mean error counts, rather than the largest
  bool covers_integers = false;  // which must otherwise match exactly
};

struct Comparison {
  bool passed = false;
  double error = 0;  // in the tolerance's terms
  std::string message;
  // Of numbers that may differ: the error and what it is a share of.
  double largest_difference = 0;
  double largest_value = 0;
};

// The start of a string, in quotes, with escapes for what a terminal should not be sent.
std::string quote_start(std::string_view text);

Comparison mismatch(std::string message);

// A mismatch if the types or the shapes differ.
std::optional<Comparison> compare_layout(const Array& actual, const Array& expected);

// Types, shapes, NaNs and infinities must match exactly.
Comparison compare(const Array& actual, const Array& expected, const Tolerance& tolerance);

}  // namespace forge::verify
