#include "compiler/lowering/compress_weights.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/lowering/compact_layers.h"
#include "compiler/passes.h"
#include "graph/builder.h"
#include "runtime/kernels/matmul/packing.h"

namespace forge::compiler {
namespace {

// Fewer do not repay a step of their own.
constexpr Dim kMinWeights = 64;
// A shorter channel, as of a depthwise filter, gains little from integers and suffers most from
// them.
constexpr Dim kMinIntegerChannelSize = 32;
constexpr float kMaxHalf = 65504;

// Rounding is harmless to weights this far below their channel's largest: training left them dead.
constexpr float kDeadShare = 1e-6F;

// None unless the node's input holds weights. A bias has one to a channel, and stays as it is.
std::optional<Channels> channels_of(const Node& node, const Value& value) {
  if (!value.constant || value.dtype != DType::f32) return std::nullopt;
  const Shape& shape = value.constant->shape();
  if (shape.count() < kMinWeights) return std::nullopt;
  if (value.is_packed && shape.rank != 3) return Channels{};
  if (value.is_packed && shape[1] > 1) return Channels{shape[0], shape[1], shape[2]};
  // Narrower tables hold boxes or colours rather than embeddings.
  if (node.op == Op::Gather && shape.rank == 2 && shape[1] > 4)
    return Channels{shape[0], shape[1], 1};
  return std::nullopt;
}

bool is_within(std::span<const float> weights, float limit) {
  return std::ranges::all_of(weights, [=](float weight) { return std::fabs(weight) <= limit; });
}

bool are_tied(const Array& table, const Array& panels) {
  const Dim rows = table.shape()[0];
  const Dim width = table.shape()[1];
  if (panels.shape() != rt::packed_shape(width, rows)) return false;
  const rt::PackedWeights weight{panels.elements<float>().data(), width};
  const float* element = table.elements<float>().data();
  for (Dim row = 0; row < rows; ++row) {
    for (Dim k = 0; k < width; ++k) {
      if (*element++ != weight(k, row)) return false;
    }
  }
  return true;
}

// True if the table is now a part of other weights.
bool tie(const Graph& graph, ValueId table, std::map<ValueId, StoredWeights>& all) {
  for (auto& [id, stored] : all) {
    if (stored.is_read_in_place && !stored.tied_table &&
        are_tied(*graph[table].constant, *graph[id].constant)) {
      stored.tied_table = table;
      return true;
    }
  }
  return false;
}

Array encode(const Array& array, const Channels& channels, Weights format) {
  if (format == Weights::f16) return encode_halves(array, channels);
  const std::span<const float> weights = array.elements<float>();
  return format == Weights::i8
             ? encode_integers(round_to_int8(weights, channels), rt::Encoding::int8)
             : encode_integers(round_to_int4(weights, channels), rt::Encoding::int4);
}

void emit_expansion(GraphBuilder& out, const StoredWeights& stored) {
  Value& value = out.graph()[stored.value];
  const Array weights = *value.constant;
  if (stored.format == Weights::f16) {
    out.emit_as(DType::f32, Op::ExpandHalves, {out.constant(to_halves(weights))});
  } else {
    const Channels& channels = stored.channels;
    const GroupedIntegers rounded = round_to_int8(weights.elements<float>(), channels);
    out.emit_as(
        DType::f32, Op::ExpandBytes,
        {out.constant(Array::of(DType::i8, weights.shape(), rounded.integers)),
         out.constant(Array::of(DType::f32, {channels.outer, channels.inner}, rounded.scales))});
  }
  out.nodes().back().outputs = {stored.value};
  value.constant.reset();
  value.is_prepared = true;
}

}  // namespace

std::vector<StoredWeights> find_weights(const Graph& graph, bool reads_in_place) {
  const std::set<ValueId> tables = reads_in_place ? find_tables(graph) : std::set<ValueId>{};
  std::map<ValueId, StoredWeights> by_value;
  for (const Block* outer : {&graph.prepare, &graph.main}) {
    for_each_block(*outer, [&](const Block& block) {
      for (const Node& node : block.nodes) {
        for (const ValueId id : node.inputs) {
          const std::optional<Channels> channels = channels_of(node, graph[id]);
          if (!channels || std::ranges::count(graph.variables, id) > 0) continue;
          by_value[id] = {id, node.origin.name, *channels};
          by_value[id].is_read_in_place =
              tables.contains(id) ||
              (reads_in_place && channels->inner == rt::kPanel && serves_runs_alone(graph, id));
        }
      }
    });
  }
  for (const ValueId table : tables) {
    if (by_value.contains(table) && tie(graph, table, by_value)) by_value.erase(table);
  }
  std::vector<StoredWeights> all;
  all.reserve(by_value.size());
  for (auto& [id, weights] : by_value) all.push_back(std::move(weights));
  return all;
}

Weights nearest_format(const Graph& graph, const StoredWeights& stored, Weights wanted) {
  const std::span<const float> weights = graph[stored.value].constant->elements<float>();
  if (is_integer(wanted) && stored.channels.length >= kMinIntegerChannelSize &&
      is_within(weights, std::numeric_limits<float>::max())) {
    return stored.is_read_in_place ? wanted : Weights::i8;
  }
  return wanted != Weights::f32 && is_within(weights, kMaxHalf) ? Weights::f16 : Weights::f32;
}

bool has_outliers(const Graph& graph, const StoredWeights& stored) {
  const std::span<const float> weights = graph[stored.value].constant->elements<float>();
  const GroupedIntegers rounded = round_to_int8(weights, stored.channels);
  const auto [outer, length, inner] = stored.channels;
  Dim live = 0;
  Dim lost = 0;
  for (Dim row = 0; row < outer * length; ++row) {
    const float* steps = rounded.scales.data() + row / length * inner;
    const float* from = weights.data() + row * inner;
    const int8_t* integers = rounded.integers.data() + row * inner;
    for (Dim lane = 0; lane < inner; ++lane) {
      if (std::fabs(from[lane]) <= steps[lane] * INT8_MAX * kDeadShare) continue;
      ++live;
      lost += integers[lane] == 0 ? 1 : 0;
    }
  }
  return 2 * lost > live;
}

void compress_weights(Graph& graph, const std::vector<StoredWeights>& plan) {
  std::map<ValueId, Array> compact;
  std::vector<Node> expansions;
  GraphBuilder out(graph, expansions, {"weights", "Const"});
  for (const StoredWeights& stored : plan) {
    if (stored.format == Weights::f32) continue;
    if (!stored.is_read_in_place) {
      emit_expansion(out, stored);
      continue;
    }
    const auto [entry, is_new] = stored.encoded->try_emplace(stored.format);
    if (is_new)
      entry->second = encode(*graph[stored.value].constant, stored.channels, stored.format);
    compact[stored.value] = entry->second;
    // A Program holds equal constants once.
    if (stored.tied_table) compact[*stored.tied_table] = entry->second;
  }
  graph.prepare.nodes.insert(graph.prepare.nodes.begin(), expansions.begin(), expansions.end());
  hoist(graph);
  read_in_place(graph, compact);
}

void compress_weights(Graph& graph, Weights weights) {
  std::vector<StoredWeights> plan = find_weights(graph);
  for (StoredWeights& stored : plan) stored.format = nearest_format(graph, stored, weights);
  compress_weights(graph, plan);
}

}  // namespace forge::compiler
