#include "compiler/lowering/compress_weights.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/passes.h"
#include "graph/builder.h"
#include "runtime/half.h"

namespace forge::compiler {
namespace {

// Fewer do not repay a step of their own.
constexpr Dim kMinWeights = 64;
// A shorter channel, as of a depthwise filter, gains little from bytes and suffers most from them.
constexpr Dim kMinInt8ChannelSize = 32;
constexpr float kMaxInt8 = 127;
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

void emit_halves(GraphBuilder& out, const Array& weights) {
  std::vector<rt::f16> halves(weights.count());
  std::ranges::transform(weights.elements<float>(), halves.begin(), rt::to_f16);
  out.emit_as(DType::f32, Op::ExpandHalves,
              {out.constant(Array::of(DType::f16, weights.shape(), halves))});
}

std::vector<float> scales_of(std::span<const float> weights, const Channels& channels) {
  std::vector<float> scales(channels.outer * channels.inner);
  for (Dim i = 0; i < std::ssize(weights); ++i) {
    float& scale = scales[channels.of(i)];
    scale = std::max(scale, std::fabs(weights[i]) / kMaxInt8);
  }
  return scales;
}

void emit_bytes(GraphBuilder& out, const Array& array, const Channels& channels) {
  const std::span<const float> weights = array.elements<float>();
  const std::vector<float> scales = scales_of(weights, channels);
  std::vector<int8_t> quantized(weights.size());
  for (Dim i = 0; i < std::ssize(weights); ++i) {
    const float scale = scales[channels.of(i)];
    if (std::isnormal(scale)) quantized[i] = static_cast<int8_t>(std::lround(weights[i] / scale));
  }
  out.emit_as(DType::f32, Op::ExpandBytes,
              {out.constant(Array::of(DType::i8, array.shape(), quantized)),
               out.constant(Array::of(DType::f32, {channels.outer, channels.inner}, scales))});
}

}  // namespace

std::vector<StoredWeights> find_weights(const Graph& graph) {
  std::map<ValueId, StoredWeights> by_value;
  for (const Block* outer : {&graph.prepare, &graph.main}) {
    for_each_block(*outer, [&](const Block& block) {
      for (const Node& node : block.nodes) {
        for (const ValueId id : node.inputs) {
          const std::optional<Channels> channels = channels_of(node, graph[id]);
          if (!channels || std::ranges::count(graph.variables, id) > 0) continue;
          by_value[id] = {id, node.origin.name, *channels};
        }
      }
    });
  }
  std::vector<StoredWeights> all;
  all.reserve(by_value.size());
  for (auto& [id, weights] : by_value) all.push_back(std::move(weights));
  return all;
}

Weights nearest_format(const Graph& graph, const StoredWeights& stored, Weights wanted) {
  const std::span<const float> weights = graph[stored.value].constant->elements<float>();
  if (wanted == Weights::i8 && stored.channels.length >= kMinInt8ChannelSize &&
      is_within(weights, std::numeric_limits<float>::max())) {
    return Weights::i8;
  }
  return wanted != Weights::f32 && is_within(weights, kMaxHalf) ? Weights::f16 : Weights::f32;
}

bool has_outliers(const Graph& graph, const StoredWeights& stored) {
  const std::span<const float> weights = graph[stored.value].constant->elements<float>();
  const std::vector<float> scales = scales_of(weights, stored.channels);
  Dim live = 0;
  Dim lost = 0;
  for (Dim i = 0; i < std::ssize(weights); ++i) {
    const float step = scales[stored.channels.of(i)];
    if (std::fabs(weights[i]) <= step * kMaxInt8 * kDeadShare) continue;
    ++live;
    if (std::fabs(weights[i]) < step / 2) ++lost;
  }
  return 2 * lost > live;
}

void compress_weights(Graph& graph, const std::vector<StoredWeights>& plan) {
  std::vector<Node> expansions;
  GraphBuilder out(graph, expansions, {"weights", "Const"});
  for (const StoredWeights& stored : plan) {
    if (stored.format == Weights::f32) continue;
    const Array weights = *graph[stored.value].constant;
    if (stored.format == Weights::i8) {
      emit_bytes(out, weights, stored.channels);
    } else {
      emit_halves(out, weights);
    }
    expansions.back().outputs = {stored.value};
    graph[stored.value].constant.reset();
    graph[stored.value].is_prepared = true;
  }
  graph.prepare.nodes.insert(graph.prepare.nodes.begin(), expansions.begin(), expansions.end());
  hoist(graph);
}

void compress_weights(Graph& graph, Weights weights) {
  std::vector<StoredWeights> plan = find_weights(graph);
  for (StoredWeights& stored : plan) stored.format = nearest_format(graph, stored, weights);
  compress_weights(graph, plan);
}

}  // namespace forge::compiler
