#include <algorithm>
#include <cmath>

#include "compiler/passes.h"
#include "graph/emitter.h"
#include "runtime/half.h"

namespace forge::compiler {
namespace {

// Fewer do not repay a step of their own.
constexpr Dim kFewestWeights = 64;
// A shorter channel, as of a depthwise filter, gains little from bytes and suffers most from them.
constexpr Dim kShortestByteChannel = 32;
constexpr float kHighestLevel = 127;
constexpr float kLargestHalf = 65504;

// Weights as [outer, depth, inner], in which a channel runs along the depth.
struct Channels {
  Dim outer = 1;
  Dim depth = 1;
  Dim inner = 1;

  Dim of(Dim weight) const { return weight / (depth * inner) * inner + weight % inner; }
};

// By value. A bias has one weight to a channel, and stays as it is.
std::map<ValueId, Channels> find_weights(const Graph& graph) {
  std::map<ValueId, Channels> found;
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) {
      for (const ValueId id : node.inputs) {
        const Value& value = graph[id];
        if (!value.constant || value.dtype != DType::f32) continue;
        const Shape& shape = value.constant->shape();
        if (shape.count() < kFewestWeights) continue;
        if (value.is_packed && shape.rank != 3) {
          found[id] = {};
        } else if (value.is_packed && shape[1] > 1) {
          found[id] = {shape[0], shape[1], shape[2]};
        } else if (node.op == "Gather" && shape.rank == 2 && shape[1] > 4) {
          // Narrower tables hold boxes or colours rather than embeddings.
          found[id] = {shape[0], shape[1], 1};
        }
      }
    }
  });
  return found;
}

bool is_within(std::span<const float> weights, float limit) {
  return std::ranges::all_of(weights, [=](float weight) { return std::fabs(weight) <= limit; });
}

void emit_halves(Emitter& out, const Array& weights) {
  std::vector<rt::f16> halves(weights.count());
  std::ranges::transform(weights.elements<float>(), halves.begin(), rt::to_f16);
  out.emit_as(DType::f32, "ExpandHalves",
              {out.constant(Array::of(DType::f16, weights.shape(), halves))});
}

void emit_bytes(Emitter& out, const Array& array, const Channels& channels) {
  const std::span<const float> weights = array.elements<float>();
  std::vector<float> scales(channels.outer * channels.inner);
  for (Dim i = 0; i < std::ssize(weights); ++i) {
    float& scale = scales[channels.of(i)];
    scale = std::max(scale, std::fabs(weights[i]) / kHighestLevel);
  }
  std::vector<int8_t> levels(weights.size());
  for (Dim i = 0; i < std::ssize(weights); ++i) {
    const float scale = scales[channels.of(i)];
    if (std::isnormal(scale)) levels[i] = static_cast<int8_t>(std::lround(weights[i] / scale));
  }
  out.emit_as(DType::f32, "ExpandBytes",
              {out.constant(Array::of(DType::i8, array.shape(), levels)),
               out.constant(Array::of(DType::f32, {channels.outer, channels.inner}, scales))});
}

}  // namespace

void compact(Graph& graph, Weights mode) {
  Emitter out(graph, graph.prepare.nodes, {"weights", "Const"});
  for (const auto& [id, channels] : find_weights(graph)) {
    if (std::ranges::count(graph.variables, id) > 0) continue;
    const Array weights = *graph[id].constant;
    if (mode == Weights::i8 && channels.depth >= kShortestByteChannel &&
        is_within(weights.elements<float>(), std::numeric_limits<float>::max())) {
      emit_bytes(out, weights, channels);
    } else if (is_within(weights.elements<float>(), kLargestHalf)) {
      emit_halves(out, weights);
    } else {
      continue;
    }
    graph.prepare.nodes.back().outputs = {id};
    graph[id].constant.reset();
    graph[id].is_prepared = true;
  }
}

}  // namespace forge::compiler
