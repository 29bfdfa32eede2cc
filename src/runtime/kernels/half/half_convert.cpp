// Where float16 begins and ends. Both steps fail on a tensor that float16 cannot hold.
#include "runtime/kernel.h"
#include "runtime/kernels/common/number.h"
#include "runtime/kernels/half/half_step.h"

namespace forge::rt {
namespace {

// Float16's steps stop shrinking at 2^-14, so a tensor with nothing larger has lost digits. One
// that comes in needs room below, for what the layers make of it.
constexpr float kMinPeakOut = 0x1p-14F;
constexpr float kMinPeakIn = 0x1p-11F;

template <typename From, typename To>
Status convert_checked(Context& c, void (*convert)(const From*, To*, Dim, float&), float min_peak) {
  constexpr Dim kPiece = 4096;
  const From* from = c.input(0).as<From>();
  To* to = c.output(0).as<To>();
  const Dim count = c.input(0).count();
  std::atomic<bool> fits{true};
  std::atomic<bool> is_zero{true};
  std::atomic<bool> is_tiny{true};
  c.parallel_for((count + kPiece - 1) / kPiece, kPiece, [&](Dim begin, Dim end, int) {
    const Dim first = begin * kPiece;
    float peak = 0;
    convert(from + first, to + first, minimum(end * kPiece, count) - first, peak);
    if (!(peak <= kMaxHalf)) fits.store(false, std::memory_order_relaxed);
    if (peak > 0) is_zero.store(false, std::memory_order_relaxed);
    if (peak >= min_peak) is_tiny.store(false, std::memory_order_relaxed);
  });
  if (!fits) return c.fail("a number is beyond float16's range");
  return is_tiny && !is_zero ? c.fail("the numbers are all too small for float16") : Status::ok;
}

Status to_half(Context& c) {
  return convert_checked(c, microkernel::floats_to_halves(c.cpu()), kMinPeakIn);
}

Status from_half(Context& c) {
  return convert_checked(c, microkernel::halves_to_floats(c.cpu()), kMinPeakOut);
}

}  // namespace

FORGE_KERNEL(ToHalf, (f32), half_step<to_half>)
FORGE_KERNEL(FromHalf, (f16), half_step<from_half>, kUsesLibm)

}  // namespace forge::rt
