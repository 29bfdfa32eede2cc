#include "compiler/quantize/layer_weights.h"

#include <algorithm>
#include <cmath>

namespace forge::compiler {
namespace {

constexpr double kMaxWeight = 127;
constexpr double kMaxInputSteps = 255;
// Together, these leave room in an int32 for the rounding of the weights.
constexpr double kMaxSum = 1 << 29;
constexpr double kMaxBias = 1 << 29;
// The tiles take a slow way for a multiplier below 2^-31.
constexpr double kMinMultiplier = 0x1p-30;

// Calls visit(the weight's place, its input channel, its output channel).
template <typename Visit>
void for_each_weight(const FloatWeights& weights, const Visit& visit) {
  const Dim inputs = weights.group_inputs();
  const Dim group_outputs = weights.outputs() / weights.groups;
  for (Dim at = 0, row = 0, count = weights.filter.count(); at < count; ++row) {
    for (Dim group = 0, input = row % inputs; group < weights.groups; ++group, input += inputs) {
      for (Dim i = 0; i < group_outputs; ++i) visit(at++, input, group * group_outputs + i);
    }
  }
}

// Of the weights that take the input with its gains.
std::vector<double> channel_scales(const FloatWeights& weights, const LayerScales& scales) {
  const float* reals = weights.filter.elements<float>().data();
  std::vector<double> largest(weights.outputs());
  std::vector<double> total(weights.outputs());
  for_each_weight(weights, [&](Dim at, Dim input, Dim output) {
    const double size = std::abs(reals[at] / scales.input_gains[input]);
    largest[output] = std::max(largest[output], size);
    total[output] += size;
  });
  for (Dim n = 0; n < weights.outputs(); ++n) {
    largest[n] = std::max(
        {largest[n] / kMaxWeight, total[n] * kMaxInputSteps / kMaxSum,
         std::abs(weights.bias[n]) / (scales.input_scale * kMaxBias),
         kMinMultiplier * scales.output_scale / scales.input_scale / scales.output_gains[n]});
  }
  return largest;
}

}  // namespace

IntegerWeights quantize_weights(const FloatWeights& weights, const LayerScales& scales) {
  const float* reals = weights.filter.elements<float>().data();
  const std::vector<double> weight_scales = channel_scales(weights, scales);
  std::vector<int8_t> integers(weights.filter.count());
  std::vector<double> mean_errors(weights.outputs());
  for_each_weight(weights, [&](Dim at, Dim input, Dim output) {
    const double step = weight_scales[output] * scales.input_gains[input];
    const double steps = reals[at] / step;
    integers[at] = static_cast<int8_t>(steps + std::copysign(0.5, steps));
    mean_errors[output] += (integers[at] * step - reals[at]) * scales.input_means[input];
  });

  IntegerWeights result = {Array::of(DType::i8, weights.filter.shape(), integers), {}, {}, {}};
  for (Dim n = 0; n < weights.outputs(); ++n) {
    const double unit = weight_scales[n] * scales.input_scale;
    const double bias = weights.bias[n] - mean_errors[n] * weights.taps_met;
    const double to_steps = double{scales.output_gains[n]} / scales.output_scale;
    result.bias.push_back(static_cast<int32_t>(std::lround(bias / unit)));
    result.real_bias.push_back(static_cast<float>(bias * to_steps));
    result.multipliers.push_back(unit * to_steps);
  }
  return result;
}

}  // namespace forge::compiler
