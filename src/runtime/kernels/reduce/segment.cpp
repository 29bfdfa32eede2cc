// Folds rows of data into the segments that their ids name. The inputs are the data, the ids, the
// number of segments, the value of an empty segment and, for the sparse ops, the row for each id.

#include "runtime/kernel.h"
#include "runtime/kernels/common/folds.h"
#include "runtime/kernels/common/indices.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/common/wide_loops.h"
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
inline void divide_row(T* row, Dim width, Dim members, SegmentParams::Divisor divisor) {
  if (divisor == SegmentParams::Divisor::none) return;
  T by = number<T>(members);
  if constexpr (std::is_floating_point_v<T>) {
    if (divisor == SegmentParams::Divisor::root_of_count) by = std::sqrt(by);
  }
  for (Dim i = 0; i < width; ++i) row[i] = quotient(row[i], by);
}

// Checks every id, and every row that goes with one.
Status check_segment_ids(Context& c, bool sorted) {
  const Indices ids(c.input(1));
  const Indices rows(c.input(is_sparse(c) ? 4 : 1));
  const Dim segments = c.output(0).shape[0];
  const Dim row_limit = is_sparse(c) ? c.input(0).shape[0] : kMaxDim;
  Dim previous = 0;
  for (Dim at = 0, count = c.input(1).count(); at < count; ++at) {
    const Dim id = ids[at];
    if (id < 0 && !sorted) continue;
    if (sorted && at > 0 && id < previous) {
      return c.fail("the segment ids must be sorted, but {} follows {}", {id, previous});
    }
    FORGE_TRY(check_index(c, id, segments));
    FORGE_TRY(check_index(c, rows[at], row_limit));
    previous = id;
  }
  return Status::ok;
}

template <typename T>
struct Segments {
  const T* data;
  Indices ids;
  Indices rows;
  bool has_rows;
  Dim count;
  Dim width;
  SegmentParams::Divisor divisor;
  T* out;

  const T* row(Dim at) const { return data + (has_rows ? rows[at] : at) * width; }
};

template <typename T, typename Fold>
inline void fold_row_into(const T* __restrict from, T* __restrict to, Dim width) {
  for (Dim i = 0; i < width; ++i) to[i] = Fold::combine(to[i], from[i]);
}

template <typename T, typename Fold>
void fold_unsorted(Segments<T> job) {
  for (Dim at = 0; at < job.count; ++at) {
    const Dim id = job.ids[at];
    if (id < 0) continue;
    if (job.width == 1) {
      job.out[id] = Fold::combine(job.out[id], *job.row(at));
    } else {
      fold_row_into<T, Fold>(job.row(at), job.out + id * job.width, job.width);
    }
  }
}

template <typename T, typename Fold>
void fold_sorted(Segments<T> job) {
  for (Dim at = 0; at < job.count;) {
    const Dim first = at++;
    const Dim id = job.ids[first];
    T* to = job.out + id * job.width;
    if (job.width == 1) {
      T total = *job.row(first);
      for (; at < job.count && job.ids[at] == id; ++at) total = Fold::combine(total, *job.row(at));
      *to = total;
    } else {
      std::memcpy(to, job.row(first), job.width * sizeof(T));
      for (; at < job.count && job.ids[at] == id; ++at)
        fold_row_into<T, Fold>(job.row(at), to, job.width);
    }
    divide_row(to, job.width, at - first, job.divisor);
  }
}

template <typename T, template <typename> class Fold>
Status fold_segments(Context& c) {
  const auto params = c.params<SegmentParams>();
  FORGE_TRY(check_segment_ids(c, params.sorted != 0));
  Tensor& out = c.output(0);
  fill_elements(out, 0, out.count(), c.input(3));
  const auto fold = params.sorted != 0 ? widest<fold_sorted<T, Fold<T>>>(c.cpu())
                                       : widest<fold_unsorted<T, Fold<T>>>(c.cpu());
  fold({c.input(0).as<T>(), Indices(c.input(1)), Indices(c.input(is_sparse(c) ? 4 : 1)),
        is_sparse(c), c.input(1).count(), out.count() / out.shape[0], params.divisor, out.as<T>()});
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
