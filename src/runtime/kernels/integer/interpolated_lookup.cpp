// InterpolatedLookup(x, table) is a piecewise linear function of int16.
#include "runtime/kernels/integer/interpolated_lookup.h"

#include "runtime/kernel.h"
#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/common/operand_checks.h"

namespace forge::rt {
namespace {

Status interpolated_lookup(Context& c) {
  const i16* table = c.input(1).as<i16>();
  return map_elements<i16>(c, 2 * kSimpleCost,
                           [table](i16 x) { return interpolate_table(table, x); });
}

}  // namespace

Status interpolated_lookup_shape(Context& c) {
  FORGE_TRY(require_shape(c, c.input(1), {kInterpolatedTableSize}, "the table"));
  return same_shape(c);
}

FORGE_KERNEL(InterpolatedLookup, (i16), interpolated_lookup)

}  // namespace forge::rt
