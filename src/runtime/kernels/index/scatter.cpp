// Kernels whose indices are coordinates: the last axis of the indices names a slice of a tensor.
#include "runtime/kernel.h"
#include "runtime/kernels/common/in_place.h"
#include "runtime/kernels/common/indices.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/common/wide_loops.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

class Coordinates {
 public:
  // Each coordinate is `depth` numbers.
  Coordinates(const Tensor& indices, Dim depth, const Shape& shape)
      : indices_(indices), depth_(static_cast<int>(depth)), shape_(shape) {}

  // The number of the slice that a coordinate names, or -1 when it lies outside.
  Dim slice(Dim coordinate) const {
    Dim place = 0;
    for (int axis = 0; axis < depth_; ++axis) {
      const Dim index = indices_[coordinate * depth_ + axis];
      if (index < 0 || index >= shape_[axis]) return -1;
      place = place * shape_[axis] + index;
    }
    return place;
  }

  Status refuse(Context& c, Dim coordinate) const {
    Shape place;
    for (int axis = 0; axis < depth_; ++axis) place.push(indices_[coordinate * depth_ + axis]);
    return c.fail("index {} lies outside shape {}", {place, shape_});
  }

  // Calls visit(coordinate, slice) for each. The slice is -1 for one that is outside and ignored.
  template <typename Visit>
  Status for_each(Context& c, Dim count, const Visit& visit) const {
    const bool ignores = c.params<IndexPolicyParams>().ignores_bad_indices != 0;
    for (Dim i = 0; i < count; ++i) {
      const Dim place = slice(i);
      if (place < 0 && !ignores) return refuse(c, i);
      visit(i, place);
    }
    return Status::ok;
  }

  Dim slice_elements() const { return shape_.count(depth_, shape_.rank); }

 private:
  Indices indices_;
  int depth_;
  const Shape& shape_;
};

// The shape of the slices of input 0 that input 1 names, with `list_rank` axes that list them.
Status slices_shape(Context& c, int list_rank, Dim depth, Shape& result) {
  const Shape& whole = c.input(0).shape;
  const Shape& indices = c.input(1).shape;
  if (depth > whole.rank) return c.fail("indices of shape {} go too deep for {}", {indices, whole});
  result = Shape();
  result.append(indices, 0, list_rank);
  result.append(whole, static_cast<int>(depth), whole.rank);
  return Status::ok;
}

Status gather_nd(Context& c) {
  const Tensor& indices = c.input(1);
  if (c.params<IndexPolicyParams>().ignores_bad_indices != 0) fill_zeros(c.output(0));
  const Coordinates coordinates(indices, indices.shape.back(), c.input(0).shape);
  const size_t bytes = coordinates.slice_elements() * element_size(c.output(0).dtype);
  return coordinates.for_each(c, indices.shape.count(0, indices.rank() - 1), [&](Dim i, Dim slice) {
    if (slice >= 0) copy_row(c.input(0), slice, c.output(0), i, bytes);
  });
}

// The slice for each update, or -1 for one that is ignored.
struct ScatterTargets {
  Dim* slices = nullptr;
  Dim count = 0;
  Dim slice_elements = 0;
};

// Scatter...(tensor, indices, updates). A vector of indices lists places along axis 0. This checks
// them all, and then makes the output the tensor, to which the updates apply in order.
Status begin_scatter(Context& c, ScatterTargets& targets) {
  const Tensor& indices = c.input(1);
  FORGE_TRY(require_min_rank(c, indices, 1, "the indices"));
  if (indices.count() != 0 || c.input(2).count() != 0) {
    const int list_rank = indices.rank() > 1 ? indices.rank() - 1 : 1;
    const Dim depth = indices.rank() > 1 ? indices.shape.back() : 1;
    Shape updates;
    FORGE_TRY(slices_shape(c, list_rank, depth, updates));
    if (updates.too_many_dims) return c.fail("the updates have over {} dimensions", {kMaxRank});
    FORGE_TRY(require_shape(c, c.input(2), updates, "the updates"));
    const Coordinates coordinates(indices, depth, c.input(0).shape);
    targets.count = indices.shape.count(0, list_rank);
    targets.slice_elements = coordinates.slice_elements();
    FORGE_TRY(c.temporary(targets.count, targets.slices));
    Dim* slices = targets.slices;
    FORGE_TRY(coordinates.for_each(c, targets.count, [=](Dim i, Dim slice) { slices[i] = slice; }));
  }
  start_from_input(c);
  return Status::ok;
}

Status scatter_update(Context& c) {
  ScatterTargets targets;
  FORGE_TRY(begin_scatter(c, targets));
  const size_t bytes = targets.slice_elements * element_size(c.output(0).dtype);
  for (Dim i = 0; i < targets.count; ++i) {
    if (targets.slices[i] >= 0) copy_row(c.input(2), i, c.output(0), targets.slices[i], bytes);
  }
  return Status::ok;
}

template <typename T, T (*combine)(T, T)>
void combine_slices(ScatterTargets targets, const T* updates, T* out) {
  const Dim width = targets.slice_elements;
  for (Dim i = 0; i < targets.count; ++i, updates += width) {
    if (targets.slices[i] < 0) continue;
    T* target = out + targets.slices[i] * width;
    for (Dim at = 0; at < width; ++at) target[at] = combine(target[at], updates[at]);
  }
}

template <typename T, T (*combine)(T, T)>
Status scatter_with(Context& c) {
  ScatterTargets targets;
  FORGE_TRY(begin_scatter(c, targets));
  widest<combine_slices<T, combine>>(c.cpu())(targets, c.input(2).as<T>(), c.output(0).as<T>());
  return Status::ok;
}

Status sparse_to_dense(Context& c) {
  const Tensor& indices = c.input(0);
  const Tensor& values = c.input(2);
  Tensor& out = c.output(0);
  const Dim count = indices.rank() > 0 ? indices.shape[0] : 1;
  const Dim depth = indices.rank() > 1 ? indices.shape[1] : 1;
  if (indices.rank() > 2 || depth != out.rank()) {
    return c.fail("indices of shape {} are incompatible with shape {}", {indices.shape, out.shape});
  }
  if (values.rank() > 0) FORGE_TRY(require_shape(c, values, {count}, "the values"));
  fill_elements(out, 0, out.count(), c.input(3));

  const bool requires_order = c.params<SparseToDenseParams>().requires_order != 0;
  const Coordinates coordinates(indices, depth, out.shape);
  Dim previous = -1;
  for (Dim i = 0; i < count; ++i) {
    const Dim place = coordinates.slice(i);
    if (place < 0) return coordinates.refuse(c, i);
    if (requires_order && place <= previous)
      return c.fail("index {} is repeated or out of order", {i});
    copy_row(values, values.rank() > 0 ? i : 0, out, place, element_size(out.dtype));
    previous = place;
  }
  return Status::ok;
}

}  // namespace

// GatherNd(params, indices). The rank depends on the last size of the indices, so no size is free.
Status gather_nd_shape(Context& c) {
  const Tensor& indices = c.input(1);
  FORGE_TRY(require_min_rank(c, indices, 1, "the indices"));
  return slices_shape(c, indices.rank() - 1, indices.shape.back(), c.output(0).shape);
}

// SparseToDense(indices, shape, values, default)
Status sparse_to_dense_shape(Context& c) {
  FORGE_TRY(require_single(c, c.input(3), "the default value"));
  return c.read_shape(c.input(1), c.output(0).shape);
}

FORGE_KERNEL(GatherNd, (any), gather_nd)
FORGE_KERNEL(ScatterUpdate, (any), scatter_update, overwrites(0))
FORGE_KERNEL(ScatterAdd, (f32, f64, i32, i64, u64, c64), scatter_with<T, add>, overwrites(0))
FORGE_KERNEL(ScatterSub, (f32, f64, i32, i64, u64, c64), scatter_with<T, subtract>, overwrites(0))
FORGE_KERNEL(ScatterMin, (f32, f64, i32, i64, u64), scatter_with<T, minimum>, overwrites(0))
FORGE_KERNEL(ScatterMax, (f32, f64, i32, i64, u64), scatter_with<T, maximum>, overwrites(0))
FORGE_KERNEL(SparseToDense, (any), sparse_to_dense)

}  // namespace forge::rt
