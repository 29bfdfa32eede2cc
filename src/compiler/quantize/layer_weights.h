#pragma once

#include "graph/array.h"

namespace forge::compiler {

// A convolution's or a matrix product's, in the layout of the integer layers.
struct FloatWeights {
  Array filter;             // [window..., input channels in a group, output channels]
  std::vector<float> bias;  // for each output channel
  Dim groups = 1;
  double taps_met = 1;  // the share of the window that one output meets

  Dim group_inputs() const { return filter.shape()[filter.shape().rank - 2]; }
  Dim inputs() const { return groups * group_inputs(); }
  Dim outputs() const { return filter.shape().back(); }
  bool is_depthwise() const { return groups > 1 && group_inputs() == 1; }
};

// How a layer's input and output are quantized. A channel's integers stand for its real values
// times its gain.
struct LayerScales {
  float input_scale;
  std::vector<float> input_gains;
  std::vector<double> input_means;  // of the real values
  float output_scale;               // 1 for an output that stays float32
  std::vector<float> output_gains;
};

struct IntegerWeights {
  Array filter;                     // int8, with a zero point of 0
  std::vector<int32_t> bias;        // in the units of the sums
  std::vector<float> real_bias;     // the same, not rounded, in the output's steps
  std::vector<double> multipliers;  // from each channel's sums to the output's steps
};

// Each output channel gets a scale of its own, with which no sum can overflow. The bias makes up
// for what the rounding of the weights adds to the mean of the output.
IntegerWeights quantize_weights(const FloatWeights& weights, const LayerScales& scales);

}  // namespace forge::compiler
