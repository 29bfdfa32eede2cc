// The views around the MatMul that an Einsum becomes.
#include "runtime/kernel.h"
#include "runtime/params/einsum_params.h"

namespace forge::rt {
namespace {

bool has_axes(const Shape& shape, int first, int count) {
  return first >= 0 && count >= 0 && count <= shape.rank - first;
}

Status set_view_shape(Context& c, const Shape& shape) {
  c.output(0).shape = shape;
  if (may_equal(shape.count(), c.input(0).count())) return Status::ok;
  return c.fail("cannot view {} as {}", {c.input(0).shape, shape});
}

}  // namespace

Status merge_axes_shape(Context& c) {
  const auto params = c.params<MergeAxesParams>();
  const Shape& input = c.input(0).shape;
  Shape shape;
  for (int i = 0, first = 0; i < params.rank; first += params.counts[i++]) {
    if (i >= kMaxRank || !has_axes(input, first, params.counts[i])) return c.malformed();
    const int count = params.counts[i];
    shape.push(count == 1 ? input[first] : input.count(first, first + count));
  }
  return set_view_shape(c, shape);
}

Status split_product_shape(Context& c) {
  const auto params = c.params<SplitProductParams>();
  if (!has_axes(c.input(0).shape, 0, params.batch) ||
      !has_axes(c.input(1).shape, params.batch, params.rows) ||
      !has_axes(c.input(2).shape, params.first_column, params.columns)) {
    return c.malformed();
  }
  Shape shape;
  shape.append(c.input(0).shape, 0, params.batch);
  shape.append(c.input(1).shape, params.batch, params.batch + params.rows);
  shape.append(c.input(2).shape, params.first_column, params.first_column + params.columns);
  return set_view_shape(c, shape);
}

FORGE_KERNEL(MergeAxes, (any), nullptr)
FORGE_KERNEL(SplitProduct, (any), nullptr)

}  // namespace forge::rt
