#include "import/tflite/quantized/blockwise_ops.h"

#include <algorithm>

#include "graph/quantized/blockwise.h"
#include "graph/quantized/hybrid_layers.h"
#include "graph/quantized/tables.h"
#include "graph/sizes.h"
#include "import/tflite/convert/operands.h"
#include "import/tflite/quantized/quantized_operands.h"

namespace forge::tflite {
namespace {

// With an entry for each block along `block_axis`, and for each element along the other axes.
ValueId expand_block_table(LiteOp& op, const Tensor& weights, const Array& table, int block_axis) {
  ValueId result = op.cast(op.constant(table), DType::f32);
  for (int axis = 0; axis < table.shape().rank; ++axis) {
    const Dim size = weights.dims[axis] / (axis == block_axis ? weights.blocks->shape[axis] : 1);
    const Dim repeats = size / table.shape()[axis];
    if (repeats == 1) continue;
    std::vector<int64_t> sources(size);
    for (Dim i = 0; i < size; ++i) sources[i] = i / repeats;
    result = op.emit(Op::Gather, {result, op.ints(sources), op.scalar(DType::i32, axis)});
  }
  return result;
}

// If `is_transposed`, the input is a matrix whose blocks run down its columns.
BlockwiseWeights blockwise_input(LiteOp& op, size_t i, bool is_transposed = false) {
  const Tensor& tensor = op.input_tensor(i);
  const int rank = static_cast<int>(tensor.dims.size());
  if (!std::ranges::equal(op.input_shape(i, rank), tensor.dims) ||
      rt::element_size(tensor.dtype) != 1) {
    op.refuse(
        "a tensor that is quantized in blocks must have its stored shape, and 8 bits or fewer");
  }
  const Blocks& blocks = *tensor.blocks;
  const int axis = is_transposed ? 0 : rank - 1;
  const auto laid_out = [&](ValueId x) { return is_transposed ? op.transpose(x, {1, 0}) : x; };
  const auto expanded = [&](const Array& table) {
    return laid_out(expand_block_table(op, tensor, table, axis));
  };
  BlockwiseWeights weights{laid_out(op.input(i)),
                           expanded(blocks.scales),
                           {},
                           tensor.dims[axis] / blocks.shape[axis],
                           blocks.shape[axis]};
  if (blocks.zero_points) weights.zero_points = expanded(*blocks.zero_points);
  if (tensor.dtype == DType::u8) {
    weights.values = emit_sign_flip(op, weights.values);
    const ValueId stored =
        weights.zero_points ? *weights.zero_points : op.emit(Op::ZerosLike, {weights.scales});
    weights.zero_points = op.emit(Op::Sub, {stored, op.scalar(DType::f32, 128)});
  }
  return weights;
}

// In steps of the output.
ValueId blockwise_steps(LiteOp& op, ValueId x, const BlockwiseWeights& weights) {
  const QuantizedType input = quantized_type_of(op, op.input(0));
  const ValueId products = emit_blockwise_products(op, x, op.ints({input.zero_point}), weights);
  return op.emit(
      Op::Mul, {products, op.scalar(DType::f64, double{input.scale} / quantized_output(op).scale)});
}

ValueId bias_in_steps(LiteOp& op, ValueId bias) {
  const std::optional<Quantization>& quantization = op.input_tensor(2).quantization;
  if (!quantization)
    op.refuse("beside weights that are quantized in blocks, its bias needs a scale");
  const std::vector<double> scales(quantization->scales.begin(), quantization->scales.end());
  const ValueId real =
      op.emit(Op::Mul, {op.cast(bias, DType::f64),
                        op.constant(Array::of(DType::f64, {std::ssize(scales)}, scales))});
  return op.emit(Op::RealDiv, {real, op.scalar(DType::f64, quantized_output(op).scale)});
}

}  // namespace

ValueId blockwise_dequantize(LiteOp& op) {
  return emit_blockwise_dequantize(op, blockwise_input(op, 0));
}

ValueId blockwise_embedding_lookup(LiteOp& op) {
  if (op.input_rank(1) < 2) op.refuse("its table must have at least 2 dimensions");
  BlockwiseWeights rows = blockwise_input(op, 1);
  const auto look_up = [&](ValueId& table) {
    table = op.emit(Op::Gather, {table, op.input(0), op.scalar(DType::i32, 0)});
  };
  look_up(rows.values);
  look_up(rows.scales);
  if (rows.zero_points) look_up(*rows.zero_points);
  return emit_blockwise_dequantize(op, rows);
}

ValueId blockwise_fully_connected(LiteOp& op, ValueId x, std::optional<ValueId> bias) {
  using Options = FullyConnectedOptions;
  const BlockwiseWeights weights = blockwise_input(op, 1);
  const Activation activation = op.option(Options::kActivation);
  if (!is_float(op.type())) {
    ValueId steps = blockwise_steps(op, x, weights);
    if (bias) steps = op.emit(Op::Add, {steps, bias_in_steps(op, *bias)});
    return emit_round_steps(op, steps, quantized_output(op), clamp_of(op, activation));
  }
  const bool is_asymmetric =
      op.input_tensor(1).blocks->is_legacy || op.option(Options::kAsymmetricQuantizeInputs);
  const DynamicallyQuantized rows = emit_dynamic_quantize(op, x, 1, !is_asymmetric);
  ValueId y = op.emit(Op::Mul, {emit_blockwise_products(op, rows.values, rows.zero_points, weights),
                                op.cast(rows.scales, DType::f64)});
  if (bias) y = op.emit(Op::Add, {y, op.cast(*bias, DType::f64)});
  return activate(op, op.cast(y, DType::f32), activation);
}

ValueId blockwise_batch_matmul(LiteOp& op, ValueId a) {
  if (op.input_tensor(1).dims.size() != 2)
    op.refuse("weights that are quantized in blocks must be one fixed matrix");
  const BlockwiseWeights weights = blockwise_input(op, 1, !op.option(BatchMatMulOptions::kAdjY));
  const int rank = op.input_rank(0);
  if (rank < 2 || !rt::may_equal(op.shape(a).value_or(free_shape(rank)).back(),
                                 weights.blocks * weights.block_size)) {
    op.refuse("its input does not fit its weights");
  }
  const ValueId y = emit_round_steps(op, blockwise_steps(op, a, weights), quantized_output(op), {});
  const ValueId sizes = op.emit(Op::Concat, {sizes_along(op, a, 0, rank - 1),
                                             sizes_along(op, y, 1, 2), op.scalar(DType::i32, 0)});
  return op.emit(Op::Reshape, {y, sizes});
}

}  // namespace forge::tflite
