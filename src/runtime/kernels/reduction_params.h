#pragma once

#include <cstdint>

namespace forge::rt {

struct ReduceParams {
  int32_t keep_dims;
};

struct ScanParams {
  int32_t exclusive;
  int32_t reverse;
};

struct SegmentParams {
  // What a sorted segment's result is divided by.
  enum class Divisor : int32_t { none, count, root_of_count };

  int32_t sorted;
  Divisor divisor;
};

struct BincountParams {
  int32_t by_row;  // a matrix gives a histogram for each row
  int32_t binary;
};

struct NthElementParams {
  int32_t reverse;
};

}  // namespace forge::rt
