#include "compiler/lowering/mark_bands.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/lowering/row_rules.h"
#include "runtime/kernels/bands/band_sizes.h"

namespace forge::compiler {
namespace {

// A strip of any width, such as a line of text, has too few rows to share out.
constexpr Dim kMinBandedHeight = 64;

// A free batch counts as one image, or every model could be large.
bool may_be_large_image(const Value& value) {
  if (!value.shape) return true;
  Shape shape = *value.shape;
  if (shape.rank != 4) return false;
  if (!rt::is_known(shape[1])) return true;
  if (!rt::is_known(shape[2])) return shape[1] >= kMinBandedHeight;
  for (const int axis : {0, 3}) shape[axis] = rt::is_known(shape[axis]) ? shape[axis] : 1;
  const auto element_bytes = static_cast<Dim>(rt::element_size(value.dtype));
  return rt::is_large_tensor(rt::dim_product(shape.count(), element_bytes), shape[0]);
}

// Whether one goes from a step to another that could both run in bands, and one is a layer.
bool passes_large_image(const Graph& graph, const Block& block, bool takes_any_size) {
  std::unordered_map<ValueId, bool> comes_from_window;
  for (const Node& node : block.nodes) {
    const rt::RowRule rule = row_rule_of(graph, node);
    if (rule.kind == rt::RowRule::Kind::none) continue;
    for (const ValueId id : node.inputs) {
      const auto source = comes_from_window.find(id);
      if (source == comes_from_window.end() || !(source->second || has_window(rule))) continue;
      if (takes_any_size || may_be_large_image(graph[id])) return true;
    }
    for (const ValueId id : node.outputs) comes_from_window[id] = shows_rows(rule);
  }
  return false;
}

// The main block, and those that run as it does. See rt::PlannedBlock.
std::vector<Block*> planned_blocks(Graph& graph) {
  std::vector<Block*> blocks;
  for (Node& node : graph.main.nodes) {
    if (node.op != Op::Case || node.type != DType::f16) continue;
    for (Block& block : node.blocks) blocks.push_back(&block);
  }
  blocks.push_back(&graph.main);  // last, as changing its nodes moves their blocks
  return blocks;
}

void describe_steps(Graph& graph, std::vector<Node>& nodes) {
  const auto bands = std::ranges::find(nodes, Op::Bands, &Node::op);
  if (bands == nodes.end()) return;
  std::rotate(bands, bands + 1, nodes.end());
  std::string table;
  for (const Node& node : std::span(nodes).first(nodes.size() - 1)) {
    const rt::RowRule rule = row_rule_of(graph, node);
    table.append(reinterpret_cast<const char*>(&rule), sizeof rule);
  }
  const Shape shape{std::ssize(nodes) - 1, sizeof(rt::RowRule) / sizeof(int32_t)};
  nodes.back().inputs = {graph.add_constant({DType::i32, shape, std::move(table)})};
}

}  // namespace

void mark_bands(Graph& graph, const Options& options) {
  if (options.band_rows == 0) return;
  for (Block* block : planned_blocks(graph)) {
    if (!passes_large_image(graph, *block, options.band_rows.has_value())) continue;
    Node& bands = block->nodes.emplace_back();
    bands.op = Op::Bands;
    bands.type = DType::i32;
    bands.params = rt::BandParams{options.band_rows.value_or(0)};
    bands.origin = {"bands", "Bands"};
  }
}

void describe_steps_to_bands(Graph& graph) {
  for (Block* block : planned_blocks(graph)) describe_steps(graph, block->nodes);
}

}  // namespace forge::compiler
