#pragma once

#include "runtime/kernels/bands/band_plan.h"

// What each kind of RowRule means for a step's operands.
namespace forge::rt {

// Whether the step can compute its outputs a few rows of that axis at a time. If so, this sets its
// axes, its map and the numbers of rows that suit it.
bool map_rows(Context& c, BandPlan& plan, uint32_t step, int output_axis);

// The rest are for a step that is mapped.

Cut input_cut(const BandPlan& plan, uint32_t step, uint32_t input);
RowLayout row_layout(const BandPlan& plan, const Tensor& tensor, const Cut& cut);
RowLayout output_layout(const BandPlan& plan, uint32_t step, uint32_t value);

// A step, as its kernel sees it for one band.
struct BandCall {
  Range sources;  // the rows of input 0
  Range results;  // those that the kernel gives, which include the wanted ones
  const void* params;
  size_t params_bytes;
  int64_t indices[2][2 * kMaxRank];  // the elements of the operands that were rewritten
};

// Rewrites the paddings and sizes among the step's attributes and plan.operands, which hold its
// inputs, so that its kernel takes a band for a whole image.
void narrow_to_band(Context& c, const BandPlan& plan, uint32_t step, Range rows, BandCall& call);

}  // namespace forge::rt
