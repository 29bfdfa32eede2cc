#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

struct ReduceParams {
  int32_t keep_dims;
  FORGE_FIELDS(keep_dims)
};

struct ScanParams {
  int32_t exclusive;
  int32_t reverse;
  FORGE_FIELDS(exclusive, reverse)
};

struct SegmentParams {
  // What a sorted segment's result is divided by.
  FORGE_MEMBER_ENUM(Divisor, none, count, root_of_count)

  int32_t sorted;
  Divisor divisor;
  FORGE_FIELDS(sorted, divisor)
};

struct BincountParams {
  int32_t by_row;  // a matrix gives a histogram for each row
  int32_t binary;
  FORGE_FIELDS(by_row, binary)
};

struct NthElementParams {
  int32_t reverse;
  FORGE_FIELDS(reverse)
};

}  // namespace forge::rt
