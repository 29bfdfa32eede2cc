// Kernels that pick slices by index. As on TensorFlow's CPU, an index out of range fails the run.
#include "runtime/kernel.h"
#include "runtime/kernels/common/indices.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

// Gather(params, indices, axis). The first `batch_dims` axes of params and indices go together.
Status gather_axes(Context& c, int& axis, int& batch_dims) {
  const int index_rank = c.input(1).rank();
  FORGE_TRY(read_axis(c, c.input(2), c.input(0).rank(), axis));
  const int32_t asked = c.params<GatherParams>().batch_dims;
  batch_dims = asked < 0 ? asked + index_rank : asked;
  if (batch_dims >= 0 && batch_dims <= index_rank && batch_dims <= axis) return Status::ok;
  return c.fail("batch_dims is {}, which is incompatible with axis {} and indices of shape {}",
                {asked, axis, c.input(1).shape});
}

// Takes the same slices from each of several tables that follow one another.
struct GatherRun {
  const char* from;
  char* to;
  Dim tables;
  Dim table_slices;
  const Dim* places;
  Dim picks;
  size_t slice_bytes;
};

// kBytes is a slice's size, or 0 when only the run tells it.
template <size_t kBytes>
void copy_picks(GatherRun run) {
  const size_t bytes = kBytes != 0 ? kBytes : run.slice_bytes;
  const size_t table_bytes = run.table_slices * bytes;
  if (run.picks == 1) {
    const char* first = run.from + run.places[0] * bytes;
    for (Dim i = 0; i < run.tables; ++i)
      std::memcpy(run.to + i * bytes, first + i * table_bytes, bytes);
    return;
  }
  for (Dim table = 0; table < run.tables; ++table, run.from += table_bytes) {
    for (Dim i = 0; i < run.picks; ++i, run.to += bytes) {
      std::memcpy(run.to, run.from + run.places[i] * bytes, bytes);
    }
  }
}

auto pick_copier(size_t slice_bytes) {
  if (slice_bytes == 1) return copy_picks<1>;
  if (slice_bytes == 4) return copy_picks<4>;
  return slice_bytes == 8 ? copy_picks<8> : copy_picks<0>;
}

Status gather(Context& c) {
  const Tensor& params = c.input(0);
  const Tensor& indices = c.input(1);
  int axis = 0;
  int batch_dims = 0;
  FORGE_TRY(gather_axes(c, axis, batch_dims));
  const Dim limit = params.shape[axis];
  const Dim index_count = indices.count();
  Dim* places = nullptr;
  FORGE_TRY(c.temporary(index_count, places));
  const Indices given(indices);
  for (Dim i = 0; i < index_count; ++i) {
    places[i] = given[i];
    FORGE_TRY(check_index(c, places[i], limit));
  }

  const Dim tables = params.shape.count(0, axis);
  const Dim tables_per_batch = params.shape.count(batch_dims, axis);
  const Dim picks = indices.shape.count(batch_dims, indices.rank());
  const Dim slice = params.shape.count(axis + 1, params.rank());
  const size_t slice_bytes = slice * element_size(params.dtype);
  Tensor& out = c.output(0);
  c.parallel_for(tables, picks * slice, [&](Dim begin, Dim end, int) {
    for (Dim table = begin; table < end;) {
      const Dim batch = table / tables_per_batch;
      const Dim batch_end = (batch + 1) * tables_per_batch;
      const Dim count = (batch_end < end ? batch_end : end) - table;
      pick_copier(slice_bytes)({params.as<char>() + table * limit * slice_bytes,
                                out.as<char>() + table * picks * slice_bytes, count, limit,
                                places + batch * picks, picks, slice_bytes});
      table += count;
    }
  });
  return Status::ok;
}

}  // namespace

Status gather_shape(Context& c) {
  const Shape& params = c.input(0).shape;
  const Shape& indices = c.input(1).shape;
  int axis = 0;
  int batch_dims = 0;
  FORGE_TRY(gather_axes(c, axis, batch_dims));
  for (int i = 0; i < batch_dims; ++i) {
    if (!may_equal(params[i], indices[i])) {
      return c.fail("params {} and indices {} differ in batch dimension {}", {params, indices, i});
    }
  }
  Shape result;
  result.append(params, 0, axis);
  result.append(indices, batch_dims, indices.rank);
  result.append(params, axis + 1, params.rank);
  c.output(0).shape = result;
  return Status::ok;
}

FORGE_KERNEL(Gather, (any), gather)

}  // namespace forge::rt
