// Kernels that sample a padded space on regular grids: one copy for each offset of the grid.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/params/image_params.h"

namespace forge::rt {
namespace {

// Of the `count` grid points start, start + step and so on, those that lie in [0, limit).
struct PointsInside {
  PointsInside(Dim start, Dim step, Dim count, Dim limit) {
    const Dim first_inside = start >= 0 ? 0 : (-start - 1) / step + 1;
    const Dim end = start >= limit ? 0 : (limit - start - 1) / step + 1;
    const Dim last_end = end < count ? end : count;
    if (last_end <= first_inside) return;
    first = first_inside;
    size = last_end - first;
    place = start + first * step;
    stride = size > 1 ? step : 0;
  }

  Dim first = 0;
  Dim size = 0;
  Dim place = 0;   // of the first
  Dim stride = 0;  // the step, unless it is never taken and might overflow an offset
};

// Both shuffles take (x, block, margins): the paddings or crops of axes 1 to block.rank.
Status read_block(Context& c, Shape& block) {
  FORGE_TRY(c.read_shape(c.input(1), block));
  if (block.count() == 0) return c.fail("the block shape {} must be positive", {block});
  FORGE_TRY(require_min_rank(c, c.input(0), block.rank + 1, "the input"));
  FORGE_TRY(require_shape(c, c.input(2), {block.rank, 2}, "the paddings or crops"));
  for (int i = 0; i < 2 * block.rank; ++i) {
    if (c.input(2).index(i) < 0) return c.fail("no padding or crop may be negative");
  }
  return Status::ok;
}

Dim both_margins(Context& c, int block_axis) {
  return dim_sum(c.input(2).index(2 * block_axis), c.input(2).index(2 * block_axis + 1));
}

template <bool kToBatch>
Status shuffle_batch(Context& c) {
  Shape block;
  FORGE_TRY(read_block(c, block));
  const Shape& space = kToBatch ? c.input(0).shape : c.output(0).shape;
  const Shape& batch = kToBatch ? c.output(0).shape : c.input(0).shape;
  const Shape space_strides = strides_of(space);
  const Shape batch_strides = strides_of(batch);
  const Shape block_strides = strides_of(block);
  if (space.count() != batch.count() && kToBatch) fill_zeros(c.output(0));
  if (space.count() == 0) return Status::ok;

  for (Dim offset = 0; offset < block.count(); ++offset) {
    StridedCopy copy(c.input(0), c.output(0));
    const auto add_axis = [&](Dim size, Dim in_space, Dim in_batch) {
      copy.add_axis(size, kToBatch ? in_space : in_batch, kToBatch ? in_batch : in_space);
    };
    Dim space_start = 0;
    Dim batch_start = offset * space[0] * batch_strides[0];
    add_axis(space[0], space_strides[0], batch_strides[0]);
    for (int i = 0; i < block.rank; ++i) {
      const Dim start = offset / block_strides[i] % block[i] - c.input(2).index(2 * i);
      const PointsInside points(start, block[i], batch[i + 1], space[i + 1]);
      add_axis(points.size, points.stride * space_strides[i + 1], batch_strides[i + 1]);
      space_start += points.place * space_strides[i + 1];
      batch_start += points.first * batch_strides[i + 1];
    }
    add_axis(space_strides[block.rank], 1, 1);
    copy.skip(kToBatch ? space_start : batch_start, kToBatch ? batch_start : space_start);
    copy.run(c);
  }
  return Status::ok;
}

// How far a patch reaches along the height (0) or the width (1).
Dim patch_reach(const PatchParams& params, int i) {
  return dim_sum(dim_product(params.size[i] - 1, params.rate[i]), 1);
}

Status patches(Context& c) {
  const auto params = c.params<PatchParams>();
  const Shape& in = c.input(0).shape;
  const Shape& out = c.output(0).shape;
  const Shape in_strides = strides_of(in);
  const Shape out_strides = strides_of(out);
  if (params.pads_to_same != 0) fill_zeros(c.output(0));
  for (Dim position = 0; position < out[3] / in[3]; ++position) {
    const Dim offsets[2] = {position / params.size[1], position % params.size[1]};
    StridedCopy copy(c.input(0), c.output(0));
    copy.add_axis(in[0], in_strides[0], out_strides[0]);
    for (int i = 0; i < 2; ++i) {
      const Dim overhang = (out[i + 1] - 1) * params.stride[i] + patch_reach(params, i) - in[i + 1];
      const Dim start = offsets[i] * params.rate[i] - (overhang > 0 ? overhang / 2 : 0);
      const PointsInside points(start, params.stride[i], out[i + 1], in[i + 1]);
      copy.add_axis(points.size, points.stride * in_strides[i + 1], out_strides[i + 1]);
      copy.skip(points.place * in_strides[i + 1], points.first * out_strides[i + 1]);
    }
    copy.add_axis(in[3], 1, 1);
    copy.skip(0, position * in[3]);
    copy.run(c);
  }
  return Status::ok;
}

}  // namespace

Status space_to_batch_shape(Context& c) {
  Shape block;
  FORGE_TRY(read_block(c, block));
  Shape result = c.input(0).shape;
  result[0] = dim_product(result[0], block.count());
  for (int i = 0; i < block.rank; ++i) {
    const Dim padded = dim_sum(result[i + 1], both_margins(c, i));
    if (padded == kMaxDim) return c.fail("the paddings are too large");
    FORGE_TRY(divide_dim(c, padded, block[i], result[i + 1]));
  }
  c.output(0).shape = result;
  return Status::ok;
}

Status batch_to_space_shape(Context& c) {
  Shape block;
  FORGE_TRY(read_block(c, block));
  Shape result = c.input(0).shape;
  FORGE_TRY(divide_dim(c, result[0], block.count(), result[0]));
  for (int i = 0; i < block.rank; ++i) {
    const Dim whole = dim_product(result[i + 1], block[i]);
    if (is_known(whole) && whole < both_margins(c, i)) {
      return c.fail("cannot crop {} of the {} places on axis {}",
                    {both_margins(c, i), whole, i + 1});
    }
    result[i + 1] = is_known(whole) ? whole - both_margins(c, i) : kFreeDim;
  }
  c.output(0).shape = result;
  return Status::ok;
}

Status image_patches_shape(Context& c) {
  const auto params = c.params<PatchParams>();
  FORGE_TRY(c.require_rank(c.input(0), 4, "the images"));
  Shape result = c.input(0).shape;
  for (int i = 0; i < 2; ++i) {
    if (params.size[i] < 1 || params.stride[i] < 1 || params.rate[i] < 1) {
      return c.fail("sizes, strides and rates must be positive");
    }
    Dim& dim = result[i + 1];
    if (dim_sum(dim, patch_reach(params, i)) == kMaxDim) return c.fail("the patch is too large");
    result[3] = dim_product(result[3], params.size[i]);
    if (!is_known(dim)) {
      dim = kFreeDim;
      continue;
    }
    const Dim last_start = dim - (params.pads_to_same != 0 ? 1 : patch_reach(params, i));
    dim = last_start < 0 ? 0 : last_start / params.stride[i] + 1;
  }
  c.output(0).shape = result;
  return Status::ok;
}

FORGE_KERNEL(SpaceToBatchND, (any), shuffle_batch<true>)
FORGE_KERNEL(BatchToSpaceND, (any), shuffle_batch<false>)
FORGE_KERNEL(ExtractImagePatches, (any), patches)

}  // namespace forge::rt
