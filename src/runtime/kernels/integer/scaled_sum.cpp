#include "runtime/kernels/integer/scaled_sum.h"

#include "runtime/kernel.h"
#include "runtime/kernels/integer/int8_ranges.h"
#include "runtime/kernels/integer/integer_pairs.h"
#include "runtime/microkernels/integer/qarithmetic.h"

namespace forge::rt {
namespace {

Status run_scaled_sum(Context& c) {
  const auto params = c.params<ScaledSumParams>();
  if (!is_valid(params)) return c.malformed();
  const auto rows =
      c.uses_reference() ? IntegerPairs<&scaled_sum>::rows : microkernel::scaled_sum_rows(c.cpu());
  return for_each_rows(c, 2, kSimpleCost, rows, &params);
}

}  // namespace

FORGE_KERNEL(ScaledSum, (i8), run_scaled_sum, kInPlace)

}  // namespace forge::rt
