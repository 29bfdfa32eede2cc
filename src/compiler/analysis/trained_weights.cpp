#include "compiler/analysis/trained_weights.h"

#include <algorithm>
#include <cmath>

#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

// Weights whose values are not known yet are judged by their number.
constexpr Dim kMinUnseenWeights = 256;
constexpr Dim kSampledColumns = 16;
// With so few bits below its largest weight, a filter's sums of small integers are exact.
constexpr int kExactBits = 12;

// The weights of one output channel, as [kernel positions, input channels].
struct Column {
  std::vector<float> weights;
  Dim input_channels;
};

// Weights lie as [..., columns, run]: a run is longer than 1 if the input channels come last.
struct Layout {
  Dim columns;
  Dim input_channels;
  Dim run;
};

Layout layout_of(const Node& node, const MatMulLike& matmul) {
  const Shape& shape = matmul.weights;
  const bool is_transposed = node.op == Op::MatMul
                                 ? node.params.as<rt::MatMulParams>().transpose_b != 0
                                 : node.op == Op::ConvTranspose;
  if (is_transposed) return {matmul.channels, shape.back(), shape.back()};
  const bool is_depthwise = node.op == Op::Conv && node.params.as<rt::ConvParams>().depthwise != 0;
  return {matmul.channels, is_depthwise ? 1 : shape[shape.rank - 2], 1};
}

Column column_of(std::span<const float> all, const Layout& layout, Dim column) {
  Column result{{}, layout.input_channels};
  for (Dim at = column * layout.run; at < std::ssize(all); at += layout.columns * layout.run) {
    result.weights.insert(result.weights.end(), all.begin() + at, all.begin() + at + layout.run);
  }
  return result;
}

bool reads_most_channels(const Column& column) {
  std::vector<bool> is_read(column.input_channels);
  for (Dim i = 0; i < std::ssize(column.weights); ++i) {
    if (column.weights[i] != 0) is_read[i % column.input_channels] = true;
  }
  return 2 * std::ranges::count(is_read, true) > column.input_channels;
}

bool is_trained(const Column& column) {
  const auto is_finite = [](float weight) { return std::isfinite(weight); };
  if (!std::ranges::all_of(column.weights, is_finite)) return false;
  const auto [lowest, highest] = std::ranges::minmax(column.weights);
  if (lowest >= 0 || highest <= 0) return false;
  const int shift = kExactBits - std::ilogb(std::max(-lowest, highest));
  const auto is_on_grid = [&](float weight) {
    const double steps = std::ldexp(double{weight}, shift);
    return steps == std::floor(steps);
  };
  return !std::ranges::all_of(column.weights, is_on_grid) && reads_most_channels(column);
}

// The columns vote, as training leaves a few of one sign. Those of zeros abstain.
bool are_trained(const Value& weights, const Layout& layout) {
  if (!weights.constant) return weights.shape->count() >= kMinUnseenWeights;
  const Dim samples = std::min(kSampledColumns, layout.columns);
  int balance = 0;
  for (Dim i = 0; i < samples; ++i) {
    const Column column =
        column_of(weights.constant->elements<float>(), layout, i * layout.columns / samples);
    if (std::ranges::count(column.weights, 0.F) == std::ssize(column.weights)) continue;
    balance += is_trained(column) ? 1 : -1;
  }
  return balance > 0;
}

}  // namespace

bool has_trained_weights(const Graph& graph, const Node& node, const MatMulLike& matmul) {
  return are_trained(graph[node.inputs[1]], layout_of(node, matmul));
}

// One lane of all the panels passes for a column.
bool are_trained_panels(const Value& panels) {
  return are_trained(panels, {panels.shape->back(), (*panels.shape)[1], 1});
}

}  // namespace forge::compiler
