// The ops that compute on quantized values. Each gives a tensor, and the bounds of its range.

#include <algorithm>

#include "import/tensorflow/convert/tf_op.h"
#include "import/tensorflow/convert/window_attrs.h"
#include "runtime/params/image_params.h"
#include "runtime/params/reduction_params.h"

namespace forge::tensorflow {
namespace {

struct Bounds {
  ValueId min;
  ValueId max;
};

Bounds bounds_at(TfOp& op, size_t first) {
  return {op.reshape(op.input(first), {}), op.reshape(op.input(first + 1), {})};
}

void set_result(TfOp& op, ValueId quantized, Bounds bounds) {
  op.set_outputs({quantized, bounds.min, bounds.max});
}

// So that the compiler borrows no kernel of a wider type, whose quantized values mean something
// else.
void require_type(TfOp& op, std::initializer_list<DType> types) {
  if (std::ranges::find(types, op.type()) != types.end()) return;
  op.refuse(std::string("unsupported quantized type ") + rt::dtype_name(op.type()));
}

ValueId to_quantized(TfOp& op, DType type, ValueId floats, Bounds bounds) {
  return op.emit_node(Op::ToLevels, type, {floats, bounds.min, bounds.max}, {type})[0];
}

ValueId from_quantized(TfOp& op, ValueId quantized, Bounds bounds) {
  return op.emit_as(DType::f32, Op::FromLevels, {quantized, bounds.min, bounds.max});
}

ValueId reduce_all(TfOp& op, Op reduction, ValueId x) {
  return op.emit(reduction, {op.reshape(x, {-1}), op.ints({0})});
}

// The part of input 0's range that it uses, from zero or below.
Bounds used_bounds(TfOp& op) {
  require_type(op, {DType::i32});
  const Bounds bounds = bounds_at(op, 1);
  const ValueId min = from_quantized(op, reduce_all(op, Op::Min, op.input(0)), bounds);
  return {op.emit(Op::Minimum, {min, op.scalar(DType::f32, 0)}),
          from_quantized(op, reduce_all(op, Op::Max, op.input(0)), bounds)};
}

void requantization_range(TfOp& op) {
  const Bounds used = used_bounds(op);
  op.set_outputs({used.min, used.max});
}

void requantize_to(TfOp& op, Bounds to) {
  if (op.type() != DType::i32 || op.type_attr("out_type") != DType::u8) {
    op.refuse("only qint32 can be requantized, and only to quint8");
  }
  const std::vector inputs{op.input(0), op.input(1), op.input(2), to.min, to.max};
  set_result(op, op.emit_as(DType::u8, Op::Requantize, inputs), to);
}

void requantize(TfOp& op) {
  requantize_to(op, bounds_at(op, 3));
}

void shrink_range(TfOp& op) {
  requantize_to(op, used_bounds(op));
}

void set_product(TfOp& op, ValueId quantized) {
  require_type(op, {DType::u8});
  const std::vector<ValueId> ranges(op.inputs().begin() + 2, op.inputs().end());
  const auto bounds = op.emit_node(Op::ProductRange, DType::u8, ranges, {DType::f32, DType::f32});
  set_result(op, quantized, {bounds[0], bounds[1]});
}

ValueId convolve_quantized(TfOp& op, ValueId x, ValueId filter, const rt::WindowParams& window) {
  return op.emit_as(DType::i32, Op::QuantizedConv,
                    {x, filter, op.input(2), op.input(3), op.input(4), op.input(5)}, window);
}

void quantized_conv(TfOp& op) {
  const ValueId filter = op.transpose(op.input(1), {3, 0, 1, 2});
  set_product(op, convolve_quantized(op, op.input(0), filter, WindowAttrs(op, 2, false).window()));
}

// A convolution with a window of one.
void quantized_matmul(TfOp& op) {
  const auto rows_of = [&](ValueId matrix, bool transposed) {
    if (transposed) matrix = op.transpose(matrix, {1, 0});
    return op.emit(Op::ExpandDims, {matrix, op.scalar(DType::i32, 1)});
  };
  const ValueId a = rows_of(op.input(0), op.flag("transpose_a", false));
  const ValueId b = rows_of(op.input(1), !op.flag("transpose_b", false));
  const rt::WindowParams window{1, false, {{1, 1, 1, 0, 0}}};
  set_product(op, op.emit(Op::Squeeze, {convolve_quantized(op, a, b, window), op.ints({1})}));
}

void quantized_multiply(TfOp& op) {
  const ValueId x =
      op.emit_as(DType::i32, Op::CenterLevels, {op.input(0), op.input(2), op.input(3)});
  const ValueId y =
      op.emit_as(DType::i32, Op::CenterLevels, {op.input(1), op.input(4), op.input(5)});
  set_product(op, op.emit(Op::Mul, {x, y}));
}

void quantized_add(TfOp& op) {
  require_type(op, {DType::u8, DType::i8});
  const auto aligned = op.emit_node(op.target(), op.type(), op.inputs(),
                                    {DType::i32, DType::i32, DType::f32, DType::f32});
  set_result(op, op.emit(Op::Add, {aligned[0], aligned[1]}), {aligned[2], aligned[3]});
}

template <bool Capped>
void quantized_relu(TfOp& op) {
  require_type(op, {DType::u8, DType::i32});
  const Bounds bounds = bounds_at(op, 1);
  const auto quantize = [&](double x) {
    return to_quantized(op, op.type(), op.scalar(DType::f32, x), bounds);
  };
  const ValueId positive = op.emit(Op::Maximum, {op.input(0), quantize(0)});
  set_result(op, Capped ? op.emit(Op::Minimum, {positive, quantize(6)}) : positive, bounds);
}

ValueId pool_as_floats(TfOp& op) {
  require_type(op, {DType::u8, DType::i8});
  const WindowAttrs attrs(op, 2, false);
  const std::vector<int32_t> sizes = attrs.per_axis("ksize", op.integers("ksize"));
  if (sizes.front() != 1 || sizes.back() != 1) op.refuse("it pools only over height and width");
  rt::PoolParams params{attrs.window(), false, 1};
  for (int i = 0; i < 2; ++i) params.window.axes[i].size = sizes[i + 1];
  return op.emit(op.target(), {op.cast(op.input(0), DType::f32)}, params);
}

void quantized_max_pool(TfOp& op) {
  set_result(op, op.cast(pool_as_floats(op), op.type()), bounds_at(op, 1));
}

// The mean is truncated, so one that is whole must not fall short by a rounding error.
void quantized_average_pool(TfOp& op) {
  const ValueId mean = op.emit(Op::Mul, {pool_as_floats(op), op.scalar(DType::f32, 1 + 0x1p-22)});
  set_result(op, op.cast(mean, op.type()), bounds_at(op, 1));
}

void quantized_reshape(TfOp& op) {
  set_result(op, op.emit(Op::Reshape, {op.input(0), op.input(1)}), bounds_at(op, 2));
}

void quantized_resize(TfOp& op) {
  require_type(op, {DType::u8, DType::i32, DType::f32});
  const rt::ResizeParams params{op.flag("align_corners", false),
                                op.flag("half_pixel_centers", false)};
  const Op kernel = op.type() == DType::f32 ? Op::ResizeBilinear : Op::ResizeLevels;
  set_result(op, op.emit(kernel, {op.input(0), op.input(1)}, params), bounds_at(op, 2));
}

// The inputs are the axis, the tensors, their minima and their maxima.
void quantized_concat(TfOp& op) {
  const size_t count = op.inputs().size() / 3;
  if (count == 0 || op.inputs().size() != 3 * count + 1) op.refuse("a tensor lacks its range");
  const auto min_of = [&](size_t i) { return op.reshape(op.input(1 + count + i), {}); };
  const auto max_of = [&](size_t i) { return op.reshape(op.input(1 + 2 * count + i), {}); };
  const DType type = op.dtype(op.input(1));
  if (type != DType::u8 && type != DType::i32)
    op.refuse("unsupported quantized type: it takes only quint8 and qint32");
  Bounds all{op.scalar(DType::f32, 0), max_of(0)};
  for (size_t i = 0; i < count; ++i) {
    if (op.dtype(op.input(1 + i)) != type || op.dtype(min_of(i)) != DType::f32 ||
        op.dtype(max_of(i)) != DType::f32) {
      op.refuse("its tensors must have one type, and their bounds must be float32");
    }
    all = {op.emit(Op::Minimum, {all.min, min_of(i)}), op.emit(Op::Maximum, {all.max, max_of(i)})};
  }
  if (type == DType::i32) {
    all.max = op.emit(Op::Maximum, {op.emit(Op::Abs, {all.min}), op.emit(Op::Abs, {all.max})});
    all.min = op.emit(Op::Neg, {all.max});
  }
  std::vector<ValueId> parts;
  parts.reserve(count + 1);
  for (size_t i = 0; i < count; ++i) {
    parts.push_back(
        op.emit(Op::ChangeRange, {op.input(1 + i), min_of(i), max_of(i), all.min, all.max}));
  }
  parts.push_back(op.input(0));
  set_result(op, op.emit(Op::Concat, parts), all);
}

void quantized_instance_norm(TfOp& op) {
  require_type(op, {DType::u8});
  const auto number = [&](double x) { return op.scalar(DType::f32, x); };
  const auto mean = [&](ValueId x) {
    return op.emit(Op::Mean, {x, op.ints({1, 2})}, rt::ReduceParams{true});
  };
  const Bounds given = bounds_at(op, 1);
  const ValueId step =
      op.emit(Op::RealDiv, {op.emit(Op::Sub, {given.max, given.min}), number(255)});
  const ValueId x = op.cast(op.input(0), DType::f32);
  const ValueId centred = op.emit(Op::Mul, {op.emit(Op::Sub, {x, mean(x)}), step});
  const ValueId variance = op.emit(Op::Add, {mean(op.emit(Op::Mul, {centred, centred})),
                                             number(op.real("variance_epsilon", 1e-5F))});
  const ValueId y = op.emit(Op::Mul, {centred, op.emit(Op::Rsqrt, {variance})});

  Bounds bounds{reduce_all(op, Op::Min, y), reduce_all(op, Op::Max, y)};
  if (op.flag("output_range_given", false)) {
    bounds = {number(op.real("given_y_min", 0.F)), number(op.real("given_y_max", 0.F))};
  }
  const ValueId least_max =
      op.emit(Op::Add, {bounds.min, number(op.real("min_separation", 1e-3F))});
  bounds.max = op.emit(Op::Maximum, {bounds.max, least_max});
  const std::vector inputs{y, bounds.min, bounds.max};
  set_result(op, op.emit_node(Op::QuantizeInRange, DType::u8, inputs, {DType::u8})[0], bounds);
}

// In fixed point. Each of the input, mean, variance, offset and scale is followed by its bounds.
void quantized_batch_norm(TfOp& op) {
  require_type(op, {DType::u8});
  const auto number = [&](double x) { return op.scalar(DType::f32, x); };
  const auto operand = [&](size_t i) {
    return from_quantized(op, op.input(3 * i), bounds_at(op, 3 * i + 1));
  };
  const Bounds bounds{number(-(1 << 20)), number(1 << 20)};
  const auto fixed = [&](ValueId x) { return to_quantized(op, DType::i32, x, bounds); };

  ValueId scale =
      op.emit(Op::Rsqrt, {op.emit(Op::Add, {operand(2), number(op.real("variance_epsilon"))})});
  if (op.flag("scale_after_normalization")) scale = op.emit(Op::Mul, {scale, operand(4)});
  const ValueId offset = op.emit(Op::Sub, {operand(3), op.emit(Op::Mul, {operand(1), scale})});
  const ValueId product = op.emit(Op::Mul, {fixed(operand(0)), fixed(scale)});
  const ValueId scaled = op.emit(Op::TruncateDiv, {product, fixed(number(1))});
  set_result(op, op.emit(Op::Add, {scaled, fixed(offset)}), bounds);
}

constexpr Converter kEightBitConverters[] = {
    {"QuantizeDownAndShrinkRange", "T, f32, f32", shrink_range},
    {"QuantizedAdd", "T, T, f32, f32, f32, f32", quantized_add, Op::AlignAddends},
    {"QuantizedAvgPool", "T, f32, f32", quantized_average_pool, Op::AvgPool},
    {"QuantizedBatchNormWithGlobalNormalization",
     "T, f32, f32, T, f32, f32, T, f32, f32, T, f32, f32, T, f32, f32", quantized_batch_norm},
    {"QuantizedBiasAdd", "T, T, f32, f32, f32, f32", quantized_add, Op::AlignBias},
    {"QuantizedConcat", "index, any...", quantized_concat},
    {"QuantizedConv2D", "T, T, f32, f32, f32, f32", quantized_conv},
    {"QuantizedInstanceNorm", "T, f32, f32", quantized_instance_norm},
    {"QuantizedMatMul", "T, T, f32, f32, f32, f32", quantized_matmul},
    {"QuantizedMaxPool", "T, f32, f32", quantized_max_pool, Op::MaxPool},
    {"QuantizedMul", "T, T, f32, f32, f32, f32", quantized_multiply},
    {"QuantizedRelu", "T, f32, f32", quantized_relu<false>},
    {"QuantizedRelu6", "T, f32, f32", quantized_relu<true>},
    {"QuantizedReshape", "T, index, f32, f32", quantized_reshape},
    {"QuantizedResizeBilinear", "T, index, f32, f32", quantized_resize},
    {"RequantizationRange", "T, f32, f32", requantization_range},
    {"Requantize", "T, f32, f32, f32, f32", requantize},
};

}  // namespace

std::span<const Converter> eight_bit_ops() {
  return kEightBitConverters;
}

}  // namespace forge::tensorflow
