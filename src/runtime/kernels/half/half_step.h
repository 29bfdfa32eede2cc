#pragma once

#include <atomic>

#include "runtime/context.h"
#include "runtime/microkernels/half/half_convert.h"
#include "runtime/microkernels/half/half_output.h"
#include "runtime/params/matmul_conv_params.h"

// What the kernels that compute in float16 share.
//
// Such a step fails if a number does not fit float16, and the Case around it then runs its float32
// block instead. So no float16 step ever sees an infinity or a NaN.
namespace forge::rt {

constexpr bool kHoldsHalfCopies = FORGE_IF_fp16(true ||) false;

inline bool computes_halves(CpuFeatures cpu) {
  return (kHoldsHalfCopies && has_all(cpu, CpuFeatures::fp16)) ||
         (kInDriver && has_all(cpu, CpuFeatures::emulated_fp16));
}

// A kernel's run function. A library for another architecture drops `Run`.
template <Status (*Run)(Context&)>
Status half_step(Context& c) {
  return computes_halves(c.cpu()) ? Run(c) : c.fail("this processor has no float16 arithmetic");
}

// Learns whether any of a step's threads has overflowed, from the processor's own flag. That costs
// the loops nothing, and also shows an infinity that a clamp has since hidden.
class OverflowWatch {
 public:
  explicit OverflowWatch(CpuFeatures cpu) : swap_flag_(microkernel::swap_overflow_flag(cpu)) {}

  // It leaves the thread's flag as it was.
  template <typename Work>
  void run(const Work& work) {
    bool flag = false;
    swap_flag_(flag);
    work();
    swap_flag_(flag);
    if (flag) has_overflowed_.store(true, std::memory_order_relaxed);
  }

  Status status(Context& c) const {
    return has_overflowed_.load(std::memory_order_relaxed) ? c.fail("float16 overflows")
                                                           : Status::ok;
  }

 private:
  void (*swap_flag_)(bool&);
  std::atomic<bool> has_overflowed_{false};
};

// Context::parallel_for(), which fails on an overflow.
template <typename Work>
Status watched_parallel_for(Context& c, Dim count, Dim cost, const Work& work) {
  OverflowWatch watch(c.cpu());
  c.parallel_for(count, cost, [&](Dim begin, Dim end, int worker) {
    watch.run([&] { work(begin, end, worker); });
  });
  return watch.status(c);
}

// An output with nothing to add to it.
inline HalfOutput clamped_halves(f16* data, Dim stride, const Clamp& clamp) {
  HalfOutput output{data, stride, nullptr, nullptr};
  if (clamp.active != 0 && clamp.low > output.low) output.low = clamp.low;
  if (clamp.active != 0 && clamp.high < output.high) output.high = clamp.high;
  return output;
}

// The same output, from one of its rows on.
inline HalfOutput halves_from(HalfOutput output, Dim row) {
  output.data += row * output.stride;
  if (output.addend != nullptr) output.addend += row * output.stride;
  return output;
}

}  // namespace forge::rt
