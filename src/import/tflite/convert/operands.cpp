#include "import/tflite/convert/operands.h"

#include <fmt/format.h>

#include <algorithm>

namespace forge::tflite {
namespace {

using WindowAxis = rt::WindowParams::Axis;

rt::WindowParams checked_window(const LiteOp& op, Padding padding,
                                std::initializer_list<WindowAxis> axes) {
  if (padding != Padding::same && padding != Padding::valid)
    op.refuse("its padding is neither SAME nor VALID");
  rt::WindowParams window{};
  window.same = padding == Padding::same ? 1 : 0;
  for (const WindowAxis& axis : axes) {
    if (axis.stride < 1 || axis.dilation < 1)
      op.refuse("its strides and dilations must be positive");
    window.axes[window.rank++] = axis;
  }
  return window;
}

template <typename Options>
rt::WindowParams dilated_window(const LiteOp& op) {
  return checked_window(op, op.option(Options::kPadding),
                        {{0, op.option(Options::kStrideH), op.option(Options::kDilationH), 0, 0},
                         {0, op.option(Options::kStrideW), op.option(Options::kDilationW), 0, 0}});
}

ValueId clamp_between(LiteOp& op, ValueId x, double low, double high) {
  return op.emit(Op::ClipByValue, {x, op.scalar(op.dtype(x), low), op.scalar(op.dtype(x), high)});
}

}  // namespace

rt::WindowParams window_of(const LiteOp& op) {
  if (op.name() == "CONV_2D") return dilated_window<Conv2DOptions>(op);
  if (op.name() == "DEPTHWISE_CONV_2D") return dilated_window<DepthwiseConv2DOptions>(op);
  if (op.name() == "TRANSPOSE_CONV") {
    using Options = TransposeConvOptions;
    return checked_window(
        op, op.option(Options::kPadding),
        {{0, op.option(Options::kStrideH), 1, 0, 0}, {0, op.option(Options::kStrideW), 1, 0, 0}});
  }
  if (op.name().starts_with("CONV_3D")) {
    using Options = Conv3DOptions;
    return checked_window(
        op, op.option(Options::kPadding),
        {{0, op.option(Options::kStrideD), op.option(Options::kDilationD), 0, 0},
         {0, op.option(Options::kStrideH), op.option(Options::kDilationH), 0, 0},
         {0, op.option(Options::kStrideW), op.option(Options::kDilationW), 0, 0}});
  }
  using Options = Pool2DOptions;
  const int32_t height = op.option(Options::kFilterHeight);
  const int32_t width = op.option(Options::kFilterWidth);
  if (height < 1 || width < 1) op.refuse("its window must not be empty");
  return checked_window(op, op.option(Options::kPadding),
                        {{height, op.option(Options::kStrideH), 1, 0, 0},
                         {width, op.option(Options::kStrideW), 1, 0, 0}});
}

ValueId activate(LiteOp& op, ValueId x, Activation activation) {
  switch (activation) {
    case Activation::none:
      return x;
    case Activation::relu:
      return op.emit(Op::Relu, {x});
    case Activation::relu6:
      return op.emit(Op::Relu6, {x});
    case Activation::relu_n1_to_1:
      return clamp_between(op, x, -1, 1);
    default:
      // LiteRT's recurrent ops alone apply these. The others pass over them.
      op.refuse("its fused activation is not a clamp, and LiteRT would leave it out",
                "convert the model again, with the activation as an op of its own");
  }
}

ValueId index_input(LiteOp& op, size_t i) {
  const DType type = op.dtype(op.input(i));
  if (is_index(type)) return op.input(i);
  if (type != DType::i8 && type != DType::i16 && type != DType::u8 && type != DType::u16) {
    op.refuse(fmt::format("input {} must hold integers, not {}", i, rt::dtype_name(type)));
  }
  return op.cast(op.input(i), DType::i32);
}

ValueId scalar_input(LiteOp& op, size_t i) {
  const Value& value = op.graph()[op.input(i)];
  if (value.shape && value.shape->rank == 0) return op.input(i);
  if (value.constant && value.constant->count() == 1)
    return op.constant(value.constant->reshaped({}));
  return op.reshape(op.input(i), {});
}

ValueId zero_of(LiteOp& op, ValueId value) {
  const std::optional<Quantization>& quantization = op.graph()[value].quantization;
  return op.scalar(op.dtype(value), quantization ? quantization->zero_point() : 0);
}

ValueId sizes_along(GraphBuilder& out, ValueId x, int first, int last) {
  const std::optional<Shape>& shape = out.shape(x);
  if (shape && last <= shape->rank &&
      std::all_of(shape->begin() + first, shape->begin() + last, rt::is_known)) {
    return out.ints({shape->begin() + first, shape->begin() + last});
  }
  const ValueId sizes = out.emit_as(DType::i32, Op::Shape, {x});
  return out.emit(Op::Slice, {sizes, out.ints({first}), out.ints({last - first})});
}

ValueId to_rows(LiteOp& op, ValueId x, Dim depth) {
  const std::optional<Shape>& shape = op.shape(x);
  if (shape && shape->rank == 2 && shape->back() == depth) return x;
  return op.reshape(x, {-1, depth});
}

ValueId from_rows(LiteOp& op, ValueId product) {
  if (!op.option(FullyConnectedOptions::kKeepNumDims)) return product;
  const int rank = op.input_rank(0);
  if (rank == 0) op.refuse("its input is a scalar");
  if (rank == 2) return product;
  const ValueId sizes =
      op.emit(Op::Concat, {sizes_along(op, op.input(0), 0, rank - 1),
                           sizes_along(op, product, 1, 2), op.scalar(DType::i32, 0)});
  return op.emit(Op::Reshape, {product, sizes});
}

}  // namespace forge::tflite
