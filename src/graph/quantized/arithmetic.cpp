#include "graph/quantized/arithmetic.h"

#include <algorithm>
#include <set>

#include "graph/sizes.h"
#include "runtime/kernels/integer/fixed_point.h"
#include "runtime/params/integer_layer_params.h"

namespace forge {
namespace {

// Brings both operands to twice the larger of their scales, over 2^left_shift, and gives that.
double align_operands(GraphBuilder& out, const QBinary& op, rt::QAddParams& params) {
  const QuantizedType a = quantized_type_of(out, op.a);
  const QuantizedType b = quantized_type_of(out, op.b);
  const double common = 2.0 * std::max(a.scale, b.scale);
  params.a = {a.zero_point, rt::quantize_multiplier(a.scale / common)};
  params.b = {b.zero_point, rt::quantize_multiplier(b.scale / common)};
  params.output = requantization(op.output, op.clamp);
  return std::ldexp(common, -params.left_shift);
}

ValueId emit_pair(GraphBuilder& out, Op kernel, const QBinary& op, const Params& params) {
  return with_type(out, out.emit(kernel, {op.a, op.b}, params), op.output);
}

Dim count_factors(GraphBuilder& out, ValueId x, ValueId axes) {
  const std::optional<Shape>& shape = out.shape(x);
  const Array* given = known_elements(out.graph(), axes);
  Dim count = rt::kFreeDim;
  if (shape && given != nullptr && is_index(given->dtype())) {
    std::set<int64_t> reduced;
    for (const int64_t axis : given->integers())
      reduced.insert(axis < 0 ? axis + shape->rank : axis);
    count = 1;
    for (int axis = 0; axis < shape->rank; ++axis) {
      if (reduced.contains(axis)) count = rt::dim_product(count, (*shape)[axis]);
    }
  }
  if (count > 0) return count;
  throw Error(Fault::model, "a quantized product's number of factors must be known at build time",
              "give the model's inputs their shapes with --input NAME=SHAPE");
}

}  // namespace

ValueId emit_qadd(GraphBuilder& out, const QBinary& op, bool subtracts) {
  rt::QAddParams params{};
  params.left_shift = op.output.dtype == DType::i16 ? 15 : 20;
  params.subtracts = subtracts ? 1 : 0;
  const double common = align_operands(out, op, params);
  params.multiplier = rt::quantize_multiplier(common / op.output.scale);
  return emit_pair(out, Op::QAdd, op, params);
}

std::optional<ValueId> emit_shifted_add(GraphBuilder& out, const QBinary& op, bool subtracts) {
  const std::optional<int> a = exact_log2(quantized_type_of(out, op.a).scale);
  const std::optional<int> b = exact_log2(quantized_type_of(out, op.b).scale);
  const std::optional<int> output = exact_log2(op.output.scale);
  if (!a || !b || output != std::max(a, b)) return std::nullopt;
  // Doubled first, so that the significand of 1/2 rounds nothing.
  constexpr int32_t kHalf = 1 << 30;
  const rt::QAddParams params{{quantized_type_of(out, op.a).zero_point, {kHalf, *a - *output}},
                              {quantized_type_of(out, op.b).zero_point, {kHalf, *b - *output}},
                              1,
                              subtracts ? 1 : 0,
                              {kHalf, 1},
                              requantization(op.output, op.clamp)};
  return emit_pair(out, Op::QAdd, op, params);
}

ValueId emit_qsquared_difference(GraphBuilder& out, const QBinary& op) {
  rt::QAddParams params{};
  params.left_shift = 7;
  params.subtracts = 1;
  const double common = align_operands(out, op, params);
  params.multiplier = rt::quantize_multiplier(common * common / op.output.scale);
  return emit_pair(out, Op::QSquaredDifference, op, params);
}

ValueId emit_qmul(GraphBuilder& out, const QBinary& op) {
  const QuantizedType a = quantized_type_of(out, op.a);
  const QuantizedType b = quantized_type_of(out, op.b);
  const bool narrows = a.dtype == DType::i16 && op.output.dtype == DType::i8;
  const rt::Multiplier multiplier =
      narrows ? rt::Multiplier{1 << 16, -8}
              : rt::quantize_multiplier(double{a.scale} * b.scale / op.output.scale);
  const ValueId product = out.emit(
      Op::QMul, {op.a, op.b},
      rt::QMulParams{a.zero_point, b.zero_point, multiplier, requantization(op.output, op.clamp)});
  return with_type(out, narrows ? out.cast(product, DType::i8) : product, op.output);
}

ValueId emit_qdiv(GraphBuilder& out, const QBinary& op) {
  const QuantizedType a = quantized_type_of(out, op.a);
  const QuantizedType b = quantized_type_of(out, op.b);
  const rt::Multiplier multiplier =
      rt::quantize_multiplier(a.scale / (double{b.scale} * op.output.scale));
  return emit_pair(
      out, Op::QDiv, op,
      rt::QMulParams{a.zero_point, b.zero_point, multiplier, requantization(op.output, op.clamp)});
}

ValueId emit_qreduce(GraphBuilder& out, QReduction reduction, ValueId x, ValueId axes,
                     bool keeps_dims, const QuantizedType& output) {
  const QuantizedType input = quantized_type_of(out, x);
  const bool is_product = reduction == QReduction::product;
  // Each factor takes its share of the output's scale, so that the product stays in range.
  const double divisor =
      is_product
          ? std::pow(double{output.scale}, 1.0 / static_cast<double>(count_factors(out, x, axes)))
          : output.scale;
  const rt::QReduceParams params{
      keeps_dims ? 1 : 0, reduction == QReduction::mean ? 1 : 0, input.zero_point,
      rt::quantize_multiplier(input.scale / divisor),
      requantization(output, {}, is_product ? rt::Rounding::multiplier_16 : rt::Rounding::twice)};
  return with_type(out, out.emit(is_product ? Op::QProd : Op::QSum, {x, axes}, params), output);
}

}  // namespace forge
