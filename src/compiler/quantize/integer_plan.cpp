#include "compiler/quantize/integer_plan.h"

#include <algorithm>

namespace forge::compiler {
namespace {

// By step.
std::vector<bool> steps_that_may_be_integer(const Calibration& calibration,
                                            std::span<const size_t> float_layers) {
  const std::vector<Step>& steps = calibration.steps();
  const auto has_type = [&](ValueId id) { return calibration.type_of(id).has_value(); };
  std::vector<bool> may(steps.size());
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    may[i] = step.role != Role::other && std::ranges::all_of(step.operands, has_type) &&
             std::ranges::all_of(step.node.outputs, has_type);
  }
  for (const size_t layer : float_layers) may[calibration.layers()[layer]] = false;
  for (const size_t i : calibration.layers()) {
    for (size_t follower = 1; follower <= steps[i].followers && !may[i]; ++follower)
      may[i + follower] = false;
  }
  return may;
}

bool holds_any(const std::set<ValueId>& set, const std::vector<ValueId>& values) {
  return std::ranges::any_of(values, [&](ValueId id) { return set.contains(id); });
}

// Those that reach an integer layer through steps that may be integer.
std::set<ValueId> values_wanted_as_bytes(const std::vector<Step>& steps,
                                         const std::vector<bool>& may_be_integer) {
  std::set<ValueId> wanted;
  for (size_t i = steps.size(); i-- > 0;) {
    const Step& step = steps[i];
    if (may_be_integer[i] && (step.role == Role::layer || holds_any(wanted, step.node.outputs)))
      wanted.insert(step.operands.begin(), step.operands.end());
  }
  return wanted;
}

}  // namespace

IntegerPlan plan_integers(const Calibration& calibration, std::span<const size_t> float_layers) {
  const std::vector<Step>& steps = calibration.steps();
  const std::vector<bool> may_be_integer = steps_that_may_be_integer(calibration, float_layers);
  const std::set<ValueId> wanted = values_wanted_as_bytes(steps, may_be_integer);
  IntegerPlan plan = {std::vector<bool>(steps.size()), {}};
  for (size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    if (!may_be_integer[i]) continue;
    const bool is_wanted = holds_any(wanted, step.node.outputs);
    const bool has_source = step.role == Role::table || step.role == Role::channel_affine;
    const bool takes_bytes =
        has_source ? plan.bytes.contains(step.source) : holds_any(plan.bytes, step.operands);
    // Between two conversions, a depthwise convolution is slower than in float32.
    plan.is_integer[i] = step.role == Role::layer
                             ? takes_bytes || is_wanted || !step.weights->is_depthwise()
                             : takes_bytes && is_wanted;
    // No kernel gives the bare sums of a transposed convolution.
    if (plan.is_integer[i] && (is_wanted || step.node.op == Op::ConvTranspose))
      plan.bytes.insert(step.node.outputs.begin(), step.node.outputs.end());
  }
  return plan;
}

IntegerPlan plan_one_layer(const Calibration& calibration, size_t layer) {
  IntegerPlan plan = plan_integers(calibration, {});
  const size_t first = calibration.layers()[layer];
  const size_t last = first + calibration.steps()[first].followers;
  for (size_t i = 0; i < plan.is_integer.size(); ++i) {
    if (i >= first && i <= last && plan.is_integer[first]) continue;
    plan.is_integer[i] = false;
    for (const ValueId output : calibration.steps()[i].node.outputs) plan.bytes.erase(output);
  }
  return plan;
}

}  // namespace forge::compiler
