// Segment reductions and histograms.

#include <limits>

#include "model/op.h"
#include "runtime/kernels/reduction_params.h"

namespace forge::model {
namespace {

using Divisor = rt::SegmentParams::Divisor;

template <typename T>
Array extreme_of(DType type, bool highest) {
  using Limits = std::numeric_limits<T>;
  return Array::of<T>(type, {}, {highest ? Limits::max() : Limits::lowest()});
}

// A type's highest or lowest finite value.
Array extreme(DType type, bool highest) {
  const uint16_t sign = highest ? 0 : 0x8000;
  // clang-format off
  switch (type) {
    case DType::f16: return Array::of<uint16_t>(type, {}, {static_cast<uint16_t>(sign | 0x7bff)});
    case DType::bf16: return Array::of<uint16_t>(type, {}, {static_cast<uint16_t>(sign | 0x7f7f)});
    case DType::f32: return extreme_of<rt::f32>(type, highest);
    case DType::f64: return extreme_of<rt::f64>(type, highest);
    case DType::i8: return extreme_of<rt::i8>(type, highest);
    case DType::i16: return extreme_of<rt::i16>(type, highest);
    case DType::i32: return extreme_of<rt::i32>(type, highest);
    case DType::i64: return extreme_of<rt::i64>(type, highest);
    case DType::u8: return extreme_of<rt::u8>(type, highest);
    case DType::u16: return extreme_of<rt::u16>(type, highest);
    case DType::u32: return extreme_of<rt::u32>(type, highest);
    case DType::u64: return extreme_of<rt::u64>(type, highest);
    default: return Array::scalar(type, 0);  // no kernel takes the type
  }
  // clang-format on
}

ValueId empty_sum_or_product(Op& op) {
  return op.scalar(op.type(), op.kernel() == "SegmentProd" ? 1 : 0);
}

ValueId count_segments(Op& op, ValueId ids) {
  return op.emit_as(DType::i64, "SegmentCount", {ids});
}

void unsorted(Op& op) {
  const bool is_min = op.kernel() == "SegmentMin";
  const ValueId empty = is_min || op.kernel() == "SegmentMax"
                            ? op.constant(extreme(op.type(), is_min))
                            : empty_sum_or_product(op);
  op.set_output(op.emit(op.kernel(), {op.input(0), op.input(1), op.input(2), empty}));
}

template <Divisor By = Divisor::none>
void sorted(Op& op) {
  const ValueId ids = op.input(1);
  op.set_output(op.emit(op.kernel(),
                        {op.input(0), ids, count_segments(op, ids), empty_sum_or_product(op)},
                        rt::SegmentParams{true, By}));
}

template <Divisor By = Divisor::none>
void sparse(Op& op) {
  const ValueId ids = op.input(2);
  const ValueId count = op.inputs().size() == 4 ? op.input(3) : count_segments(op, ids);
  op.set_output(op.emit("SegmentSum",
                        {op.input(0), ids, count, op.scalar(op.type(), 0), op.input(1)},
                        rt::SegmentParams{true, By}));
}

void dense_bincount(Op& op) {
  op.lower(rt::BincountParams{true, op.flag("binary_output", false)});
}

void histogram(Op& op) {
  op.lower_to({op.index_type_attr("dtype", DType::i32)});
}

constexpr OpRule kRules[] = {
    {"Bincount", "IIT", direct},
    {"DenseBincount", "IIT", dense_bincount, "Bincount"},
    {"HistogramFixedWidth", "TTI", histogram},
    {"SegmentMax", "TI", sorted<>},
    {"SegmentMean", "TI", sorted<Divisor::count>, "SegmentSum"},
    {"SegmentMin", "TI", sorted<>},
    {"SegmentProd", "TI", sorted<>},
    {"SegmentSum", "TI", sorted<>},
    {"SparseSegmentMean", "TII", sparse<Divisor::count>},
    {"SparseSegmentMeanWithNumSegments", "TIII", sparse<Divisor::count>},
    {"SparseSegmentSqrtN", "TII", sparse<Divisor::root_of_count>},
    {"SparseSegmentSqrtNWithNumSegments", "TIII", sparse<Divisor::root_of_count>},
    {"SparseSegmentSum", "TII", sparse<>},
    {"SparseSegmentSumWithNumSegments", "TIII", sparse<>},
    {"UnsortedSegmentMax", "TII", unsorted, "SegmentMax"},
    {"UnsortedSegmentMin", "TII", unsorted, "SegmentMin"},
    {"UnsortedSegmentProd", "TII", unsorted, "SegmentProd"},
    {"UnsortedSegmentSum", "TII", unsorted, "SegmentSum"},
};

}  // namespace

std::span<const OpRule> segment_ops() {
  return kRules;
}

}  // namespace forge::model
