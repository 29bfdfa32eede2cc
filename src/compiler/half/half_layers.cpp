#include "compiler/half/half_layers.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "compiler/analysis/matmul_like.h"
#include "compiler/analysis/trained_weights.h"
#include "runtime/microkernels/half/half_output.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

// The GEMM adds runs of 128 terms, and then adds the runs. Neither sum may be longer than that.
constexpr Dim kMaxSumLength = Dim{128} * 128;
// A larger bias mostly cancels an offset in the inputs, and float16 would lose what is left.
constexpr float kMaxBias = 128;
// For so few channels, most of each vector would be wasted.
constexpr Dim kMaxNarrowChannels = 4;

bool are_within(std::span<const float> numbers, float limit) {
  return std::ranges::all_of(numbers, [=](float number) { return std::fabs(number) <= limit; });
}

bool has_kernel(const Graph& graph, const Node& node, const MatMulLike& matmul) {
  if (node.op != Op::Conv) return true;
  const auto params = node.params.as<rt::ConvParams>();
  const std::optional<Shape>& input = graph[node.inputs[0]].shape;
  const Dim filter_channels = matmul.weights[params.window.rank];
  const Dim channels = params.depthwise != 0 ? filter_channels
                       : input               ? input->back()
                                             : rt::kFreeDim;
  if (!rt::is_known(channels)) return false;
  const Dim groups = params.depthwise != 0 ? channels : channels / filter_channels;
  if (groups <= 1) return true;
  if (groups < channels) return matmul.channels / groups % rt::kHalfLanes == 0;
  const bool has_residual = node.inputs.size() > matmul.operands + 1;
  return params.window.rank <= 2 && matmul.channels == channels && channels >= rt::kHalfLanes &&
         !has_residual;
}

// As in a squeeze-and-excite block, where conversions would cost more than a narrow layer wastes.
bool has_one_pixel(const Value& image) {
  return image.shape && image.shape->rank > 2 && image.shape->count(1, image.shape->rank - 1) == 1;
}

bool has_fitting_epilogue(const Graph& graph, const Node& node, const MatMulLike& matmul) {
  const rt::Clamp clamp = node.op == Op::MatMul ? node.params.as<rt::MatMulParams>().clamp
                                                : node.params.as<rt::ConvParams>().clamp;
  if (clamp.active != 0 && !(clamp.low <= rt::kMaxHalf && clamp.high >= -rt::kMaxHalf))
    return false;
  for (size_t i = matmul.operands; i < node.inputs.size(); ++i) {
    const std::optional<Array>& constant = graph[node.inputs[i]].constant;
    if (constant && !are_within(constant->elements<float>(), kMaxBias)) return false;
  }
  return true;
}

std::string_view obstacle_to(const Graph& graph, const Node& node, const MatMulLike& matmul) {
  const Value& weights = graph[node.inputs[1]];
  const Value& output = graph[node.outputs[0]];
  const bool has_bias = node.inputs.size() > matmul.operands;
  if (!weights.constant || (has_bias && !graph[node.inputs[matmul.operands]].constant))
    return "its weights are not constants";
  if (output.shows_rounding) return "its results are sensitive to rounding";
  if (!has_trained_weights(graph, node, matmul)) return "its weights do not look trained";
  if (!fit_halves(weights.constant->elements<float>())) return "its weights do not fit fp16";
  if (!has_fitting_epilogue(graph, node, matmul)) return "it adds large constants";
  if (matmul.weights.count() / matmul.channels > kMaxSumLength) return "its sums are too long";
  if (matmul.channels <= kMaxNarrowChannels && !has_one_pixel(output))
    return "it has too few channels to gain";
  return has_kernel(graph, node, matmul) ? "" : "no fp16 kernel takes its shape";
}

}  // namespace

std::vector<HalfLayer> find_half_layers(const Graph& graph) {
  std::vector<HalfLayer> layers;
  std::map<std::string, size_t> places;
  for_each_block(graph.main, [&](const Block& block) {
    for (const Node& node : block.nodes) {
      const std::optional<MatMulLike> matmul = as_matmul_like(graph, node);
      // A product of two computed matrices is no layer.
      if (!matmul || (node.op == Op::MatMul && !graph[node.inputs[1]].is_fixed())) continue;
      const auto [place, is_new] = places.try_emplace(node.origin.name, layers.size());
      if (is_new) layers.push_back({node.origin.name, {}});
      HalfLayer& layer = layers[place->second];
      if (layer.obstacle.empty()) layer.obstacle = obstacle_to(graph, node, *matmul);
    }
  });
  return layers;
}

std::vector<std::string> names_of_usable(const std::vector<HalfLayer>& layers) {
  std::vector<std::string> names;
  for (const HalfLayer& layer : layers) {
    if (layer.obstacle.empty()) names.push_back(layer.name);
  }
  return names;
}

bool fit_halves(std::span<const float> numbers) {
  // Float16's steps stop shrinking at an eighth of this.
  constexpr float kMinPeak = 0x1p-11F;
  return are_within(numbers, rt::kMaxHalf) &&
         (!are_within(numbers, kMinPeak) || are_within(numbers, 0));
}

}  // namespace forge::compiler
