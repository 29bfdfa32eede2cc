#include "graph/quantized/blockwise.h"

namespace forge {

ValueId emit_blockwise_dequantize(GraphBuilder& out, const BlockwiseWeights& weights) {
  const auto as_column = [&](ValueId x) { return out.reshape(x, {-1, 1}); };
  ValueId blocks = out.cast(out.reshape(weights.values, {-1, weights.block_size}), DType::f32);
  if (weights.zero_points) blocks = out.emit(Op::Sub, {blocks, as_column(*weights.zero_points)});
  return out.emit(Op::Reshape, {out.emit(Op::Mul, {blocks, as_column(weights.scales)}),
                                out.emit_as(DType::i32, Op::Shape, {weights.values})});
}

// Each block is a group of a pointwise convolution, and each row of x an image.
ValueId emit_blockwise_products(GraphBuilder& out, ValueId x, ValueId zero_points,
                                const BlockwiseWeights& weights) {
  const Dim blocks = weights.blocks;
  const Dim size = weights.block_size;
  const ValueId images = out.reshape(x, {-1, 1, blocks * size});
  // From a filter of [size, blocks, columns] to sums of [M, blocks, columns].
  const auto block_sums = [&](ValueId filter, Dim columns) {
    const rt::QConvParams pointwise{{1, 0, {{0, 1, 1, 0, 0}}}, {}};
    const ValueId sums = out.emit_as(
        DType::i32, Op::ConvInteger,
        {images, out.reshape(filter, {1, size, blocks * columns}), zero_points}, pointwise);
    return out.cast(out.reshape(sums, {-1, blocks, columns}), DType::f64);
  };
  const auto by_block = [&](ValueId table) {
    return out.cast(out.transpose(table, {1, 0}), DType::f64);
  };

  const std::optional<Shape> shape = out.shape(weights.values);
  if (!shape || shape->rank != 2 || !shape->is_known()) {
    throw Error(Fault::model, "weights that are quantized in blocks must be one fixed matrix");
  }
  const ValueId split = out.reshape(weights.values, {(*shape)[0], blocks, size});
  ValueId sums = block_sums(out.transpose(split, {2, 1, 0}), (*shape)[0]);
  if (weights.zero_points) {
    const ValueId ones = out.cast(out.filled({size, blocks}, 1), DType::i8);
    const ValueId excess = out.emit(Op::Mul, {block_sums(ones, 1), by_block(*weights.zero_points)});
    sums = out.emit(Op::Sub, {sums, excess});
  }
  return out.emit(Op::Sum, {out.emit(Op::Mul, {sums, by_block(weights.scales)}), out.ints({1})});
}

ValueId emit_round_steps(GraphBuilder& out, ValueId steps, const QuantizedType& output,
                         Interval clamp) {
  const auto number = [&](double value) { return out.scalar(DType::f64, value); };
  const ValueId nudge =
      out.emit(Op::Mul, {out.emit(Op::Sign, {steps}), number(std::nextafter(0.5, 0.0))});
  const ValueId whole = out.emit(Op::Trunc, {out.emit(Op::Add, {steps, nudge})});
  const rt::Requantization limits = requantization(output, clamp);
  const ValueId clamped =
      out.emit(Op::ClipByValue, {out.emit(Op::Add, {whole, number(output.zero_point)}),
                                 number(limits.low), number(limits.high)});
  return with_type(out, out.cast(clamped, output.dtype), output);
}

}  // namespace forge
