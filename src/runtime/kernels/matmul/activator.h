#pragma once

#include "runtime/kernels/matmul/epilogue.h"

namespace forge::rt {

// Applies a product's Activation with the routines that the activations' own kernels use.
class FunctionActivator : Activator {
 public:
  FunctionActivator() = default;
  FunctionActivator(Isa isa, const Activation& activation)
      : Activator{apply_to_rows}, isa_(isa), activation_(activation) {}

  // For Output::activator.
  const Activator* or_null() const {
    return activation_.function == ActivationFunction::none ? nullptr : this;
  }

 private:
  static void apply_to_rows(const Activator& activator, float* data, Dim stride, Dim rows,
                            Dim columns);
  void apply_to(float* data, Dim count) const;

  Isa isa_;
  Activation activation_;
};

// The whole epilogue, for sums that plain loops have left in output 0.
template <typename T, typename Params>
void apply_epilogue(Context& c, int operands, const Params& params) {
  if constexpr (std::is_same_v<T, f32>) {
    const FunctionActivator activator(c.isa(), params.activation);
    finish_plainly(tuned_output(c, operands, params.clamp, activator.or_null()),
                   c.output(0).count());
  }
}

}  // namespace forge::rt
