#pragma once

#include "runtime/params/fields.h"
#include "runtime/params/window_params.h"

// The attributes of convolutions and matmuls.
//
// After its operands, each of these kernels takes two optional inputs: a bias with an element for
// each channel, and a residual of the output's shape. It adds them, and then applies its Clamp
// and its Activation.
namespace forge::rt {

struct Clamp {
  int32_t active;
  float low;
  float high;
  FORGE_FIELDS(active, low, high)
};

FORGE_ENUM(ActivationFunction, none, leaky_relu, elu, sigmoid, tanh, swish, hard_swish, gelu,
           gelu_tanh, mish)

struct Activation {
  ActivationFunction function;
  float slope;  // of a leaky ReLU, below zero
  FORGE_FIELDS(function, slope)
};

// The size of the matrix that PackPanels made a kernel's weights from.
struct PackedSize {
  int32_t k;  // of a convolution: for one kernel position and one group
  int32_t n;
  int32_t channels;  // that the input must have, or 0 for any number of groups
  FORGE_FIELDS(k, n, channels)
};

// Conv(x, filter), with a filter of [window..., channels in a group, output channels].
// ConvTranspose(x, filter, sizes) is the gradient of that Conv on an input of those sizes.
struct ConvParams {
  WindowParams window;
  Clamp clamp;
  int32_t depthwise;  // the filter is [window..., channels, multiplier]
  int32_t sizes_have_channels_first;
  PackedSize packed;
  Activation activation = {};
  FORGE_FIELDS(window, clamp, depthwise, sizes_have_channels_first, packed, activation)
};

// ConvChain(x, weights, bias, weights, bias..., optional residual) is a series of packed
// convolutions in two dimensions. The residual belongs to the last.
constexpr int kMaxChainLength = 12;
struct ChainParams {
  int32_t length;
  ConvParams links[kMaxChainLength];
  FORGE_FIELDS(length, links)
};

// MatMul(a, b)
struct MatMulParams {
  int32_t transpose_a;
  int32_t transpose_b;
  int32_t batched;  // axes before the last two are allowed, and broadcast
  Clamp clamp;
  PackedSize packed;
  Activation activation = {};
  FORGE_FIELDS(transpose_a, transpose_b, batched, clamp, packed, activation)
};

// PackPanels(weights) reads a matrix whose columns are the last axis.
struct PackParams {
  int32_t transposed;  // its rows are the last axis instead
  FORGE_FIELDS(transposed)
};

}  // namespace forge::rt
