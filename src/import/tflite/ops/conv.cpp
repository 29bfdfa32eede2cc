// Convolutions, pools and matrix products.

#include <array>
#include <span>

#include "graph/layers.h"
#include "import/tflite/convert/operands.h"

namespace forge::tflite {
namespace {

ValueId with_bias(LiteOp& op, ValueId x, size_t input) {
  return op.has_input(input) ? emit_bias_add(op, x, op.input(input), Layout::channels_last) : x;
}

// Its filter is [output channels, height, width, input channels in a group].
void conv_2d(LiteOp& op) {
  const ValueId y =
      emit_conv(op, op.input(0), op.transpose(op.input(1), {1, 2, 3, 0}), {window_of(op)});
  op.set_output(activate(op, with_bias(op, y, 2), op.option(Conv2DOptions::kActivation)));
}

// Its filter is [1, height, width, output channels]. The multiplier in the options may be wrong.
void depthwise_conv_2d(LiteOp& op) {
  const ValueId sizes =
      op.emit(Op::Concat, {sizes_along(op, op.input(1), 1, 3), sizes_along(op, op.input(0), 3, 4),
                           op.ints({-1}), op.scalar(DType::i32, 0)});
  const ValueId filter = op.emit(Op::Reshape, {op.input(1), sizes});
  const ValueId y =
      emit_conv(op, op.input(0), filter, {.window = window_of(op), .is_depthwise = true});
  op.set_output(activate(op, with_bias(op, y, 2), op.option(DepthwiseConv2DOptions::kActivation)));
}

void conv_3d(LiteOp& op) {
  const ValueId y = emit_conv(op, op.input(0), op.input(1), {window_of(op)});
  op.set_output(activate(op, with_bias(op, y, 2), op.option(Conv3DOptions::kActivation)));
}

// Its filter is [output channels, height, width, input channels].
void transpose_conv(LiteOp& op) {
  const ValueId filter = op.transpose(op.input(1), {1, 2, 0, 3});
  const ValueId y = emit_conv_transpose(op, op.input(2), filter, op.input(0), {window_of(op)});
  op.set_output(activate(op, with_bias(op, y, 3), op.option(TransposeConvOptions::kActivation)));
}

void conv_3d_transpose(LiteOp& op) {
  const ValueId y = emit_conv_transpose(op, op.input(2), op.input(1), op.input(0), {window_of(op)});
  op.set_output(activate(op, with_bias(op, y, 3), op.option(Conv3DOptions::kActivation)));
}

// MediaPipe's. Its options are a C struct, in whose enumeration SAME is 1 and VALID is 2.
void transpose_conv_with_bias(LiteOp& op) {
  std::array<int32_t, 3> options{};
  const size_t size =
      op.source().custom_options.copy(reinterpret_cast<char*>(options.data()), sizeof options);
  const auto [padding, stride_w, stride_h] = options;
  if (size != sizeof options || (padding != 1 && padding != 2) || stride_w < 1 || stride_h < 1) {
    op.refuse("its options are not a padding and two strides");
  }
  const rt::WindowParams window{
      2, padding == 1 ? 1 : 0, {{0, stride_h, 1, 0, 0}, {0, stride_w, 1, 0, 0}}};

  const ValueId strides = op.ints({stride_h, stride_w});
  ValueId area = op.emit(Op::Mul, {sizes_along(op, op.input(0), 1, 3), strides});
  const ValueId overhang = op.emit(Op::Sub, {sizes_along(op, op.input(1), 1, 3), strides});
  if (window.same == 0) area = op.emit(Op::Add, {area, overhang});
  const ValueId sizes =
      op.emit(Op::Concat, {sizes_along(op, op.input(0), 0, 1), area,
                           sizes_along(op, op.input(1), 0, 1), op.scalar(DType::i32, 0)});
  const ValueId filter = op.transpose(op.input(1), {1, 2, 0, 3});
  op.set_output(with_bias(op, emit_conv_transpose(op, op.input(0), filter, sizes, {window}), 2));
}

ValueId pooled(LiteOp& op, ValueId x) {
  return emit_pool(op, op.target(), x, {window_of(op), 0, 1}, Layout::channels_last);
}

void pool(LiteOp& op) {
  op.set_output(activate(op, pooled(op, op.input(0)), op.option(Pool2DOptions::kActivation)));
}

void l2_pool(LiteOp& op) {
  const ValueId mean_square = pooled(op, op.emit(Op::Mul, {op.input(0), op.input(0)}));
  op.set_output(
      activate(op, op.emit(Op::Sqrt, {mean_square}), op.option(Pool2DOptions::kActivation)));
}

// Its weights are [units, depth].
void fully_connected(LiteOp& op) {
  using Options = FullyConnectedOptions;
  if (op.option(Options::kWeightsFormat) != 0) op.refuse("only quantized weights may be shuffled");
  const ValueId weights = op.input(1);
  const Dim depth = op.input_shape(1, 2)[1];
  const bool keeps_rank = op.option(Options::kKeepNumDims);
  ValueId x = op.input(0);
  if (keeps_rank && op.input_rank(0) == 1) {
    x = op.reshape(x, {1, -1});
  } else if (!keeps_rank && rt::is_known(depth)) {
    x = to_rows(op, x, depth);
  } else if (!keeps_rank) {
    const ValueId sizes = op.emit(
        Op::Concat, {op.ints({-1}), sizes_along(op, weights, 1, 2), op.scalar(DType::i32, 0)});
    x = op.emit(Op::Reshape, {x, sizes});
  }

  const bool is_batched = keeps_rank && op.input_rank(0) > 2;
  ValueId y = emit_matmul(op, x, weights, {.transposes_b = true, .is_batched = is_batched});
  if (op.has_input(2)) y = op.emit(Op::Add, {y, op.reshape(op.input(2), {-1})});
  y = activate(op, y, op.option(Options::kActivation));
  op.set_output(keeps_rank && op.input_rank(0) == 1 ? op.reshape(y, {-1}) : y);
}

void batch_matmul(LiteOp& op) {
  const MatMulSpec spec{op.option(BatchMatMulOptions::kAdjX), op.option(BatchMatMulOptions::kAdjY),
                        true};
  op.set_output(emit_matmul(op, op.cast(op.input(0), op.output_type()),
                            op.cast(op.input(1), op.output_type()), spec));
}

constexpr Converter kConvConverters[] = {
    {"AVERAGE_POOL_2D", pool, Op::AvgPool},
    {"BATCH_MATMUL", batch_matmul},
    {"CONV_2D", conv_2d},
    {"CONV_3D", conv_3d},
    {"CONV_3D_TRANSPOSE", conv_3d_transpose},
    {"Convolution2DTransposeBias", transpose_conv_with_bias},
    {"DEPTHWISE_CONV_2D", depthwise_conv_2d},
    {"FULLY_CONNECTED", fully_connected},
    {"L2_POOL_2D", l2_pool, Op::AvgPool},
    {"MAX_POOL_2D", pool, Op::MaxPool},
    {"TRANSPOSE_CONV", transpose_conv},
};

}  // namespace

std::span<const Converter> conv_ops() {
  return kConvConverters;
}

}  // namespace forge::tflite
