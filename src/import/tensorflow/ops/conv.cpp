// Convolutions, forward and transposed.
#include "import/tensorflow/convert/window_attrs.h"

namespace forge::tensorflow {
namespace {

enum class Filter { grouped, depthwise };

ConvSpec conv_spec(const WindowAttrs& attrs, Filter filter) {
  return {attrs.window(), attrs.layout(), filter == Filter::depthwise};
}

void convolve(TfOp& op, const WindowAttrs& attrs, Filter filter) {
  op.set_output(emit_conv(op, op.input(0), op.input(1), conv_spec(attrs, filter)));
}

template <int Rank, Filter Kind = Filter::grouped>
void conv(TfOp& op) {
  convolve(op, WindowAttrs(op, Rank), Kind);
}

// The op for any rank. Its number of groups follows from the shapes.
void general_conv(TfOp& op) {
  const auto rank = static_cast<int>(op.integers("strides").size()) - 2;
  if (rank < 1 || rank > rt::kMaxWindowRank) op.refuse("strides must be 3 to 5 numbers");
  if (op.integer("batch_dims", 1) != 1) {
    op.refuse("batch_dims must be 1", "reshape the input to one batch dimension first");
  }
  const bool channels_first = op.choice("data_format", {"CHANNELS_LAST", "CHANNELS_FIRST"}) != 0;
  convolve(op, WindowAttrs(op, rank, channels_first), Filter::grouped);
}

template <int Rank, Filter Kind = Filter::grouped>
void conv_transpose(TfOp& op) {
  const ConvSpec spec = conv_spec(WindowAttrs(op, Rank), Kind);
  op.set_output(emit_conv_transpose(op, op.input(2), op.input(1), op.input(0), spec));
}

void dilation(TfOp& op) {
  op.lower(WindowAttrs(op, 2, false).window("rates"));
}

constexpr Converter kConvConverters[] = {
    {"Conv", "T, T", general_conv},
    {"Conv2D", "T, T", conv<2>},
    {"Conv3D", "T, T", conv<3>},
    {"DepthwiseConv2dNative", "T, T", conv<2, Filter::depthwise>},
    {"Conv2DBackpropInput", "index, T, T", conv_transpose<2>},
    {"Conv3DBackpropInputV2", "index, T, T", conv_transpose<3>},
    {"DepthwiseConv2dNativeBackpropInput", "index, T, T", conv_transpose<2, Filter::depthwise>},
    {"Dilation2D", "T, T", dilation, Op::Dilation},
};

}  // namespace

std::span<const Converter> conv_ops() {
  return kConvConverters;
}

}  // namespace forge::tensorflow
