// Convolutions, forward and transposed.
#include "model/window.h"
#include "runtime/kernels/product_params.h"

namespace forge::model {
namespace {

enum class Filter { grouped, depthwise };

rt::ConvParams conv_params(const Layout& layout, Filter filter) {
  rt::ConvParams params{};
  params.window = layout.window();
  params.depthwise = filter == Filter::depthwise ? 1 : 0;
  return params;
}

void convolve(Op& op, const Layout& layout, Filter filter) {
  const rt::ConvParams params = conv_params(layout, filter);
  const ValueId y = op.emit("Conv", {layout.to_kernel(op.input(0)), op.input(1)}, params);
  op.set_output(layout.from_kernel(y));
}

template <int Rank, Filter Kind = Filter::grouped>
void conv(Op& op) {
  convolve(op, Layout(op, Rank), Kind);
}

// The op for any rank. Its number of groups follows from the shapes.
void general_conv(Op& op) {
  const auto rank = static_cast<int>(op.integers("strides").size()) - 2;
  if (rank < 1 || rank > rt::kMaxWindowRank) op.refuse("strides must be 3 to 5 numbers");
  if (op.integer("batch_dims", 1) != 1) {
    op.refuse("batch_dims must be 1", "reshape the input to one batch dimension first");
  }
  const bool channels_first = op.choice("data_format", {"CHANNELS_LAST", "CHANNELS_FIRST"}) != 0;
  convolve(op, Layout(op, rank, channels_first), Filter::grouped);
}

template <int Rank, Filter Kind = Filter::grouped>
void conv_transpose(Op& op) {
  const Layout layout(op, Rank);
  rt::ConvParams params = conv_params(layout, Kind);
  params.sizes_have_channels_first = layout.channels_first() ? 1 : 0;
  const ValueId x = layout.to_kernel(op.input(2));
  op.set_output(
      layout.from_kernel(op.emit("ConvTranspose", {x, op.input(1), op.input(0)}, params)));
}

void dilation(Op& op) {
  op.lower(Layout(op, 2, false).window("rates"));
}

constexpr OpRule kRules[] = {
    {"Conv", "TT", general_conv},
    {"Conv2D", "TT", conv<2>, "Conv"},
    {"Conv3D", "TT", conv<3>, "Conv"},
    {"DepthwiseConv2dNative", "TT", conv<2, Filter::depthwise>, "Conv"},
    {"Conv2DBackpropInput", "ITT", conv_transpose<2>, "ConvTranspose"},
    {"Conv3DBackpropInputV2", "ITT", conv_transpose<3>, "ConvTranspose"},
    {"DepthwiseConv2dNativeBackpropInput", "ITT", conv_transpose<2, Filter::depthwise>,
     "ConvTranspose"},
    {"Dilation2D", "TT", dilation, "Dilation"},
};

}  // namespace

std::span<const OpRule> conv_ops() {
  return kRules;
}

}  // namespace forge::model
