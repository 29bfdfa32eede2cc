#pragma once

#include <optional>
#include <vector>

#include "graph/array.h"
#include "import/tflite/format/flat_table.h"

namespace forge::tflite {

struct Subgraph;

// The scales of a tensor that is quantized in blocks.
struct Blocks {
  std::vector<Dim> shape;  // of one block; each size divides the tensor's
  // For each axis of the tensor, these have its number of blocks, or 1.
  Array scales;
  std::optional<Array> zero_points;
  bool is_legacy = false;  // the file gives just a block's length along the last axis
};

// Of a tensor of `dims`, from its BlockwiseQuantization table, which names other tensors. None if
// those do not fit it.
std::optional<Blocks> read_blocks(const FlatTable& table, const std::vector<int32_t>& dims,
                                  const Subgraph& subgraph, Allowance& allowance);

}  // namespace forge::tflite
