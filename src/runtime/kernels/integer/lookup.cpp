// Lookup(x, table) is any function of a byte. The table has 256 elements of one byte, and is
// indexed by x's bits: an int8 of -1 is entry 255.
#include "runtime/kernel.h"
#include "runtime/kernels/common/elementwise.h"
#include "runtime/kernels/common/operand_checks.h"
#include "runtime/microkernels/integer/lookup_table.h"

namespace forge::rt {
namespace {

Status lookup(Context& c) {
  const u8* table = c.input(1).as<u8>();
  if (c.uses_reference()) return map_elements<u8>(c, 1, [table](u8 x) { return table[x]; });
  const u8* in = c.input(0).as<u8>();
  u8* out = c.output(0).as<u8>();
  const auto look_up = microkernel::look_up_bytes(c.cpu());
  c.parallel_for(c.input(0).count(), kSimpleCost, [=](Dim begin, Dim end, int) {
    look_up(table, in + begin, out + begin, end - begin);
  });
  return Status::ok;
}

}  // namespace

Status lookup_shape(Context& c) {
  if (element_size(c.input(1).dtype) != 1) return c.malformed();
  FORGE_TRY(require_shape(c, c.input(1), {256}, "the table"));
  return same_shape(c);
}

FORGE_KERNEL(Lookup, (b1), lookup, overwrites(0))

}  // namespace forge::rt
