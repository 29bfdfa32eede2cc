#pragma once

#include "runtime/kernels/common/number.h"

// How reductions, scans and segments combine elements, and what no elements give.
namespace forge::rt {

template <typename T>
struct SumFold {
  static T start() { return {}; }
  static T combine(T a, T b) { return add(a, b); }
};

template <typename T>
struct ProdFold {
  static T start() { return number<T>(1); }
  static T combine(T a, T b) { return multiply(a, b); }
};

template <typename T>
struct MaxFold {
  static T start() { return min_value<T>(); }
  static T combine(T a, T b) { return maximum(a, b); }
};

template <typename T>
struct MinFold {
  static T start() { return max_value<T>(); }
  static T combine(T a, T b) { return minimum(a, b); }
};

}  // namespace forge::rt
