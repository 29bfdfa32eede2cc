#include "runtime/kernels/integer/rescale.h"

#include "runtime/kernel.h"
#include "runtime/kernels/common/elementwise.h"

namespace forge::rt {
namespace {

template <typename In, typename Out>
Status rescale_to(Context& c) {
  return map_elements<In>(c, 2 * kSimpleCost, [params = c.params<RescaleParams>()](In x) {
    return static_cast<Out>(rescale(x, params));
  });
}

template <typename In>
Status rescale_elements(Context& c) {
  switch (c.output(0).dtype) {
    case DType::i8:
      return rescale_to<In, i8>(c);
    case DType::i16:
      return rescale_to<In, i16>(c);
    case DType::i32:
      return rescale_to<In, i32>(c);
    default:
      return c.malformed();
  }
}

}  // namespace

FORGE_KERNEL(Rescale, (i8, i16, i32), rescale_elements<T>)

}  // namespace forge::rt
