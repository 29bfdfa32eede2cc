// Matrix products with quantized weights, of quantized inputs or of floats.

#include <algorithm>

#include "graph/permutation.h"
#include "graph/quantized/hybrid_layers.h"
#include "graph/quantized/integer_layers.h"
#include "import/tflite/convert/operands.h"
#include "import/tflite/quantized/blockwise_ops.h"
#include "import/tflite/quantized/families.h"
#include "import/tflite/quantized/quantized_operands.h"

namespace forge::tflite {
namespace {

ValueId integer_dense(LiteOp& op, ValueId x, std::optional<ValueId> bias) {
  using Options = FullyConnectedOptions;
  const ValueId weights = emit_transposed_weights(op, op.input(1), {1, 0});
  IntegerLayer layer{x,
                     weights,
                     bias,
                     DType::i32,
                     quantized_output(op),
                     clamp_of(op, op.option(Options::kActivation)),
                     rt::Rounding::float64};
  std::optional<Quantization>& quantization = op.graph()[weights].quantization;
  if (quantization && quantization->is_per_channel()) {
    std::ranges::fill(quantization->zero_points, 0);  // as LiteRT does not read them
  }

  const bool names_int32 = op.option(Options::kQuantizedBiasType) == TensorType::int32;
  if (op.type() == DType::i16 && (bias ? op.dtype(*bias) == DType::i64 : !names_int32)) {
    layer.accumulator = DType::i64;
  }
  if (op.dtype(weights) == DType::i16) {
    layer.accumulator = DType::i64;
    if (bias) layer.bias = op.cast(*bias, DType::i64);
    layer.rounding = rt::Rounding::multiplier_16;
  }
  return emit_qmatmul(op, layer);
}

ValueId hybrid_dense(LiteOp& op, ValueId x, std::optional<ValueId> bias) {
  using Options = FullyConnectedOptions;
  const DynamicallyQuantized rows =
      emit_dynamic_quantize(op, x, 1, !op.option(Options::kAsymmetricQuantizeInputs));
  ValueId y =
      emit_hybrid_matmul(op, rows, emit_transposed_weights(op, hybrid_weights(op, 1), {1, 0}));
  if (bias) y = op.emit(Op::Add, {y, *bias});
  return activate(op, y, op.option(Options::kActivation));
}

// Its weights are [units, depth].
void fully_connected(LiteOp& op) {
  if (op.option(FullyConnectedOptions::kWeightsFormat) != 0) {
    op.refuse("its weights are shuffled, a layout of the retired TOCO converter",
              "convert the model again");
  }
  if (!op.option(FullyConnectedOptions::kQuantSpec).empty()) {
    op.refuse("it has a quant_spec, as for 4-bit activations, which forge does not run",
              "quantize the model again, with 8-bit activations");
  }
  const Dim depth = op.input_shape(1, 2)[1];
  if (!rt::is_known(depth)) op.refuse("its weights' depth must be known at build time");
  const ValueId x = to_rows(op, op.input(0), depth);
  op.graph()[x].quantization = op.graph()[op.input(0)].quantization;
  std::optional<ValueId> bias = op.optional_input(2);
  if (bias && op.input_rank(2) != 1) bias = op.reshape(*bias, {-1});
  const auto dense = op.input_tensor(1).blocks ? blockwise_fully_connected
                     : is_float(op.type())     ? hybrid_dense
                                               : integer_dense;
  op.set_output(from_rows(op, dense(op, x, bias)));
}

ValueId adjoint_if(LiteOp& op, bool is_adjoint, size_t input, ValueId x) {
  if (!is_adjoint) return x;
  const int rank = op.input_rank(input);
  if (rank < 2) op.refuse("its inputs must have at least 2 dimensions");
  Permutation order = identity_permutation(rank);
  std::swap(order[rank - 2], order[rank - 1]);
  return emit_transposed_weights(op, x, order);
}

void batch_matmul(LiteOp& op) {
  using Options = BatchMatMulOptions;
  const ValueId a = adjoint_if(op, op.option(Options::kAdjX), 0, op.input(0));
  if (op.input_tensor(1).blocks) return op.set_output(blockwise_batch_matmul(op, a));
  const ValueId b = adjoint_if(op, op.option(Options::kAdjY), 1, op.input(1));
  if (is_float(op.type())) {
    const bool is_symmetric = !op.option(Options::kAsymmetricQuantizeInputs);
    return op.set_output(emit_hybrid_matmul(op, emit_dynamic_quantize(op, a, 1, is_symmetric), b));
  }
  // LiteRT then reads no zero points.
  if (op.output_type() == DType::i32) return op.set_output(emit_matmul_sums(op, a, 0, b));

  quantized_type_of(op, b);  // LiteRT has no scales for each channel here
  const bool is_wide = op.type() == DType::i16;
  op.set_output(emit_qmatmul(op, {a,
                                  b,
                                  {},
                                  is_wide ? DType::i64 : DType::i32,
                                  quantized_output(op),
                                  {},
                                  is_wide ? rt::Rounding::multiplier_16 : rt::Rounding::twice}));
}

constexpr Converter kMatMulConverters[] = {
    {"BATCH_MATMUL", batch_matmul},
    {"FULLY_CONNECTED", fully_connected},
};

}  // namespace

std::span<const Converter> quantized_matmul_ops() {
  return kMatMulConverters;
}

}  // namespace forge::tflite
