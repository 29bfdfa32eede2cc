// Lookup(x, table) is any function of a byte. The table has 256 elements of one byte, and is
// indexed by x's bits: an int8 of -1 is entry 255.
#include "runtime/kernel.h"
#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/common/operand_checks.h"

namespace forge::rt {
namespace {

Status lookup(Context& c) {
  const u8* table = c.input(1).as<u8>();
  return map_elements<u8>(c, kSimpleCost, [table](u8 x) { return table[x]; });
}

}  // namespace

Status lookup_shape(Context& c) {
  if (element_size(c.input(1).dtype) != 1) return c.malformed();
  FORGE_TRY(require_shape(c, c.input(1), {256}, "the table"));
  return same_shape(c);
}

FORGE_KERNEL(Lookup, (b1), lookup)

}  // namespace forge::rt
