#include <limits>

#include "runtime/kernel.h"
#include "runtime/params/assert_params.h"
#include "runtime/resources.h"

namespace forge::rt {
namespace {

// CheckFinite(x), with the model's message.
template <typename T>
Status check_finite(Context& c) {
  constexpr T kMaxFinite = std::numeric_limits<T>::max();
  const T* elements = c.input(0).as<T>();
  const Dim count = c.input(0).count();
  Dim infinite = 0;
  Dim finite = 0;
  for (Dim i = 0; i < count; ++i) {
    const T size = elements[i] < 0 ? -elements[i] : elements[i];
    infinite += size > kMaxFinite ? 1 : 0;
    finite += size <= kMaxFinite ? 1 : 0;
  }
  if (finite == count) return Status::ok;

  AssertParams params = c.params<AssertParams>();
  params.message[sizeof params.message - 1] = '\0';
  const char* found = infinite == 0 ? "NaN" : infinite + finite == count ? "Inf" : "Inf and NaN";
  return c.fail("{} : Tensor had {} values", {static_cast<const char*>(params.message), found});
}

}  // namespace

FORGE_KERNEL(CheckFinite, (f32, f64), check_finite<T>)

}  // namespace forge::rt
