// What is left of a list once its items are known to be the rows of one tensor.
#include "runtime/kernel.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/params/array_params.h"

namespace forge::rt {
namespace {

using Mode = FitRowsParams::Mode;

Status fit_rows(Context& c) {
  const Tensor& in = c.input(0);
  Tensor& out = c.output(0);
  if (in.bytes < out.bytes) fill_zeros(out);
  copy_row(in, 0, out, 0, in.bytes < out.bytes ? in.bytes : out.bytes);
  return Status::ok;
}

}  // namespace

Status fit_rows_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "a tensor of a list's items"));
  FORGE_TRY(require_single(c, c.input(1), "a list's length"));
  const Mode mode = c.params<FitRowsParams>().mode;
  const Dim held = c.input(0).shape[0];
  Dim count = c.input(1).index(0);
  if (is_known(count) && count < 0 && mode == Mode::cut) count = 0;
  if (!is_known(held) || !is_known(count)) {
    if (mode == Mode::extend_or_keep && count != held) count = count == 0 ? held : kFreeDim;
  } else if (mode == Mode::cut && count > held) {
    return c.fail("a list of {} items has no item {}", {held, held});
  } else if (mode != Mode::cut && count < held) {
    if (mode == Mode::extend) return c.fail("a list of {} items has no item {}", {count, count});
    count = held;
  }
  c.output(0).shape = c.input(0).shape;
  c.output(0).shape[0] = count;
  return Status::ok;
}

FORGE_KERNEL(FitRows, (any), fit_rows)

}  // namespace forge::rt
