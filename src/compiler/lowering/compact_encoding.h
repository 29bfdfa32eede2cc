#pragma once

#include <span>
#include <vector>

#include "graph/array.h"
#include "runtime/microkernels/compact_panels.h"

// Rounds weights, and writes them in the layout of compact_panels.h.
namespace forge::compiler {

// Weights as [outer, length, inner], in which a channel runs along the middle axis.
struct Channels {
  Dim outer = 1;
  Dim length = 1;
  Dim inner = 1;
};

// A weight is scale * (integer - zero point), with a scale for each group along its channel.
struct GroupedIntegers {
  Channels channels;
  Dim group_size = 1;
  std::vector<int8_t> integers;     // in the weights' order
  std::vector<float> scales;        // [outer, groups, inner]
  std::vector<int8_t> zero_points;  // likewise, or none for zeros

  Dim groups() const { return (channels.length + group_size - 1) / group_size; }
};

// With one scale for each channel.
GroupedIntegers round_to_int8(std::span<const float> weights, const Channels& channels);
// With one for each small group.
GroupedIntegers round_to_int4(std::span<const float> weights, const Channels& channels);

Array to_halves(const Array& weights);

// These give a tensor of bytes, for channels whose `inner` is 1 or rt::kPanel.
Array encode_halves(const Array& weights, const Channels& channels);
Array encode_integers(const GroupedIntegers& weights, rt::Encoding encoding);

}  // namespace forge::compiler
