// Reductions, normalisations, and other ops that work along an axis.

#include <algorithm>
#include <limits>
#include <span>

#include "import/tflite/convert/operands.h"
#include "runtime/params/norm_params.h"
#include "runtime/params/reduction_params.h"

namespace forge::tflite {
namespace {

// LiteRT allows an axis to be named twice.
ValueId reduction_axes(LiteOp& op) {
  const std::optional<Array>& given = op.graph()[op.input(1)].constant;
  const std::optional<Shape>& shape = op.shape(op.input(0));
  if (!given || !is_index(given->dtype()) || !shape || given->count() < 2) return op.input(1);
  std::vector<int64_t> axes = given->integers();
  for (int64_t& axis : axes) axis += axis < 0 ? shape->rank : 0;
  std::ranges::sort(axes);
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  return op.ints(axes);
}

ValueId reduced(LiteOp& op, ValueId x) {
  return op.emit(op.target(), {x, reduction_axes(op)},
                 rt::ReduceParams{op.option(ReducerOptions::kKeepDims) ? 1 : 0});
}

void reduce(LiteOp& op) {
  op.set_output(reduced(op, op.input(0)));
}

void mean(LiteOp& op) {
  const ValueId x = is_float(op.type()) ? op.input(0) : op.cast(op.input(0), DType::i64);
  op.set_output(op.cast(reduced(op, x), op.type()));
}

void arg_extreme(LiteOp& op) {
  op.lower_for(op.type(), {op.input(0), scalar_input(op, 1)});
}

void cumsum(LiteOp& op) {
  op.lower_for(op.type(), {op.input(0), scalar_input(op, 1)},
               rt::ScanParams{op.option(CumsumOptions::kExclusive) ? 1 : 0,
                              op.option(CumsumOptions::kReverse) ? 1 : 0});
}

void top_k(LiteOp& op) {
  const ValueId k = op.cast(scalar_input(op, 1), DType::i32);
  const std::vector<ValueId> top =
      op.emit_node(Op::TopK, op.type(), {op.input(0), k}, {op.type(), DType::i32});
  op.set_outputs({top[0], op.cast(top[1], op.output_type(1))});
}

void softmax(LiteOp& op) {
  const float beta = op.option(SoftmaxOptions::kBeta);
  const ValueId x =
      beta == 1 ? op.input(0) : op.emit(Op::Mul, {op.input(0), op.scalar(op.type(), beta)});
  op.lower_for(op.type(), {x});
}

void l2_normalization(LiteOp& op) {
  constexpr float kLeastNorm = 1e-6F;
  if (op.option(L2NormOptions::kActivation) != Activation::none) {
    op.refuse("it has a fused activation, which LiteRT does not run either");
  }
  const ValueId x = op.input(0);
  const ValueId sum =
      op.emit(Op::Sum, {op.emit(Op::Mul, {x, x}), op.ints({-1})}, rt::ReduceParams{1});
  const ValueId norm =
      op.emit(Op::Maximum, {op.emit(Op::Sqrt, {sum}), op.scalar(op.type(), kLeastNorm)});
  op.set_output(op.emit(Op::RealDiv, {x, norm}));
}

void local_response(LiteOp& op) {
  using Options = LocalResponseNormalizationOptions;
  if (op.option(Options::kRadius) < 0) op.refuse("its radius must not be negative");
  op.lower(rt::LocalResponseParams{op.option(Options::kRadius), op.option(Options::kBias),
                                   op.option(Options::kAlpha), op.option(Options::kBeta)});
}

void segment_sum(LiteOp& op) {
  const ValueId count = op.emit_as(DType::i64, Op::SegmentCount, {op.input(1)});
  op.lower_for(op.type(), {op.input(0), op.input(1), count, op.scalar(op.type(), 0)},
               rt::SegmentParams{1, {}});
}

template <typename T>
double empty_segment(Op reduction) {
  if (reduction == Op::SegmentMax) return std::numeric_limits<T>::lowest();
  if (reduction == Op::SegmentMin) return std::numeric_limits<T>::max();
  return reduction == Op::SegmentProd ? 1 : 0;
}

void unsorted_segments(LiteOp& op) {
  if (op.type() != DType::f32 && op.type() != DType::i32)
    op.refuse("its data must be float32 or int32");
  const double empty = op.type() == DType::f32 ? empty_segment<float>(op.target())
                                               : empty_segment<int32_t>(op.target());
  op.lower_for(op.type(),
               {op.input(0), op.input(1), scalar_input(op, 2), op.scalar(op.type(), empty)});
}

constexpr Converter kReductionConverters[] = {
    {"ARG_MAX", arg_extreme, Op::ArgMax, kAlsoQuantized},
    {"ARG_MIN", arg_extreme, Op::ArgMin, kAlsoQuantized},
    {"CUMSUM", cumsum, Op::Cumsum},
    {"L2_NORMALIZATION", l2_normalization},
    {"LOCAL_RESPONSE_NORMALIZATION", local_response, Op::LRN},
    {"LOG_SOFTMAX", direct, Op::LogSoftmax},
    {"MEAN", mean, Op::Mean},
    {"REDUCE_ALL", reduce, Op::Min},
    {"REDUCE_ANY", reduce, Op::Max},
    {"REDUCE_MAX", reduce, Op::Max, kAlsoQuantized},
    {"REDUCE_MIN", reduce, Op::Min, kAlsoQuantized},
    {"REDUCE_PROD", reduce, Op::Prod},
    {"SEGMENT_SUM", segment_sum, Op::SegmentSum},
    {"SOFTMAX", softmax, Op::Softmax},
    {"SUM", reduce, Op::Sum},
    {"TOPK_V2", top_k, Op::TopK, kAlsoQuantized},
    {"UNSORTED_SEGMENT_MAX", unsorted_segments, Op::SegmentMax},
    {"UNSORTED_SEGMENT_MIN", unsorted_segments, Op::SegmentMin},
    {"UNSORTED_SEGMENT_PROD", unsorted_segments, Op::SegmentProd},
    {"UNSORTED_SEGMENT_SUM", unsorted_segments, Op::SegmentSum},
};

}  // namespace

std::span<const Converter> reduction_ops() {
  return kReductionConverters;
}

}  // namespace forge::tflite
