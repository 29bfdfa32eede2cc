// Folds rows of data into the segments that their ids name. The inputs are the data, the ids, the
// number of segments, the value of an empty segment and, for the sparse ops, the row for each id.

#include "runtime/kernel.h"
#include "runtime/kernels/common/folds.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/reduction_params.h"

namespace forge::rt {
namespace {

bool is_sparse(const Context& c) {
  return c.input_count() == 5;
}

// How many segments sorted ids imply.
Status segment_count(Context& c) {
  const Dim count = c.input(0).count();
  const Dim last = count == 0 ? -1 : c.input(0).index(count - 1);
  c.output(0).set_index(0, last < 0 ? 0 : dim_sum(last, 1));
  if (count > 0 && last < 0) return c.fail("segment id {} is negative", {last});
  return Status::ok;
}

template <typename T>
void divide_row(T* row, Dim width, Dim members, SegmentParams::Divisor divisor) {
  if (divisor == SegmentParams::Divisor::none) return;
  T by = number<T>(members);
  if constexpr (std::is_floating_point_v<T>) {
    if (divisor == SegmentParams::Divisor::root_of_count) by = std::sqrt(by);
  }
  for (Dim i = 0; i < width; ++i) row[i] = quotient(row[i], by);
}

template <typename T, template <typename> class Fold>
Status fold_segments(Context& c) {
  const auto params = c.params<SegmentParams>();
  const bool sorted = params.sorted != 0;
  const Tensor& ids = c.input(1);
  const Dim count = ids.count();
  const Dim segments = c.output(0).shape[0];
  const Dim width = c.output(0).count() / segments;
  T* out = c.output(0).as<T>();
  for (Dim i = 0; i < segments * width; ++i) out[i] = *c.input(3).as<T>();

  Dim members = 0;  // of a sorted segment, so far
  for (Dim at = 0; at < count; ++at) {
    const Dim id = ids.index(at);
    if (id < 0 && !sorted) continue;
    FORGE_TRY(check_index(c, id, segments));
    const Dim row = is_sparse(c) ? c.input(4).index(at) : at;
    if (is_sparse(c)) FORGE_TRY(check_index(c, row, c.input(0).shape[0]));

    const T* from = c.input(0).as<T>() + row * width;
    T* to = out + id * width;
    const bool starts = sorted && ++members == 1;
    for (Dim i = 0; i < width; ++i) to[i] = starts ? from[i] : Fold<T>::combine(to[i], from[i]);

    const Dim next = at + 1 < count ? ids.index(at + 1) : kMaxDim;
    if (!sorted || next == id) continue;
    if (next < id) return c.fail("the segment ids must be sorted, but {} follows {}", {next, id});
    divide_row(to, width, members, params.divisor);
    members = 0;
  }
  return Status::ok;
}

}  // namespace

Status segment_shape(Context& c) {
  const Shape& data = c.input(0).shape;
  const Tensor& ids = c.input(1);
  if (c.params<SegmentParams>().sorted != 0 || is_sparse(c)) {
    FORGE_TRY(c.require_rank(ids, 1, "the segment ids"));
  }
  FORGE_TRY(require_single(c, c.input(3), "the value of an empty segment"));
  FORGE_TRY(require_min_rank(c, c.input(0), ids.rank(), "the data"));
  Shape leading;
  leading.append(data, 0, ids.rank());
  FORGE_TRY(require_shape(c, ids, is_sparse(c) ? c.input(4).shape : leading, "the segment ids"));

  FORGE_TRY(require_single(c, c.input(2), "the number of segments"));
  const Dim segments = c.input(2).index(0);
  if (segments < 0) return c.fail("the number of segments is {}", {segments});
  Shape result{segments};
  result.append(data, ids.rank(), data.rank);
  c.output(0).shape = result;
  return Status::ok;
}

FORGE_KERNEL(SegmentCount, (any), segment_count)
FORGE_KERNEL(SegmentSum, (f32, f64, i32, i64, u64, c64), fold_segments<T, SumFold>)
FORGE_KERNEL(SegmentProd, (f32, f64, i32, i64, u64, c64), fold_segments<T, ProdFold>)
FORGE_KERNEL(SegmentMax, (f32, f64, i32, i64, u64), fold_segments<T, MaxFold>)
FORGE_KERNEL(SegmentMin, (f32, f64, i32, i64, u64), fold_segments<T, MinFold>)

}  // namespace forge::rt
