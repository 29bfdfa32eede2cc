#include "import/tflite/format/blocks.h"

#include "import/tflite/format/constants.h"

namespace forge::tflite {
namespace {

// clang-format off
struct BlocksField { enum : uint8_t { scales, zero_points, block_size, block_shape }; };
// clang-format on

std::optional<Array> read_block_table(int32_t index, const Shape& counts, const Subgraph& subgraph,
                                      Allowance& allowance) {
  if (index < 0 || index >= std::ssize(subgraph.tensors)) return std::nullopt;
  const Tensor& tensor = subgraph.tensors[index];
  if (!tensor.flaw.empty() || !is_constant(tensor)) return std::nullopt;
  const Array table = to_array(tensor, allowance);
  if (table.count() == counts.count()) return table.reshaped(counts);
  bool broadcasts = table.shape().rank == counts.rank;
  for (int axis = 0; broadcasts && axis < counts.rank; ++axis) {
    broadcasts = table.shape()[axis] == 1 || table.shape()[axis] == counts[axis];
  }
  return broadcasts ? std::optional(table) : std::nullopt;
}

}  // namespace

std::optional<Blocks> read_blocks(const FlatTable& table, const std::vector<int32_t>& dims,
                                  const Subgraph& subgraph, Allowance& allowance) {
  if (dims.empty() || dims.size() > rt::kMaxRank) return std::nullopt;
  Blocks blocks;
  const std::vector<int32_t> stored = table.numbers<int32_t>(BlocksField::block_shape);
  blocks.shape.assign(stored.begin(), stored.end());
  blocks.is_legacy = stored.empty();
  if (blocks.is_legacy) {
    blocks.shape.assign(dims.size(), 1);
    blocks.shape.back() = table.scalar<int32_t>(BlocksField::block_size);
  }
  if (blocks.shape.size() != dims.size()) return std::nullopt;

  Shape counts;
  Dim elements = 1;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const Dim size = blocks.shape[axis];
    if (size < 1 || dims[axis] < 1 || dims[axis] % size != 0) return std::nullopt;
    counts.push(dims[axis] / size);
    elements = rt::dim_product(elements, dims[axis]);
  }
  // The converters expand the tables to a scale for each row of a block.
  allowance.spend(elements);

  const std::optional<Array> scales =
      read_block_table(table.scalar<int32_t>(BlocksField::scales), counts, subgraph, allowance);
  if (!scales || !is_float(scales->dtype())) return std::nullopt;
  blocks.scales = *scales;
  // LiteRT reads no zero points of the legacy form.
  const auto zero_points = table.scalar<int32_t>(BlocksField::zero_points);
  if (blocks.is_legacy || zero_points == kAbsent) return blocks;
  blocks.zero_points = read_block_table(zero_points, counts, subgraph, allowance);
  return blocks.zero_points ? std::optional(blocks) : std::nullopt;
}

}  // namespace forge::tflite
