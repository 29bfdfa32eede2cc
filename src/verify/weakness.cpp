#include "verify/weakness.h"

#include <fmt/format.h>

#include "inspect/local_session.h"

namespace forge::verify {
namespace {

bool is_uniform(const Array& array) {
  const size_t size = rt::element_size(array.dtype());
  const std::string_view bytes = array.bytes();
  return bytes.substr(size) == bytes.substr(0, bytes.size() - size);
}

// Back to front, and floats halved: other values, but still ones that the model takes.
Array disturbed(const Array& array) {
  const size_t size = rt::element_size(array.dtype());
  std::string bytes;
  for (Dim i = array.count(); i-- > 0;) bytes += array.bytes().substr(i * size, size);
  Array reversed(array.dtype(), array.shape(), std::move(bytes));
  if (array.dtype() != DType::f32) return reversed;
  std::vector<float> halves;
  halves.reserve(array.count());
  for (const float value : reversed.elements<float>()) halves.push_back(value / 2);
  return Array::of(DType::f32, array.shape(), halves);
}

// Empty if some input cannot be changed, since an output might depend on that one alone. A
// recurrent state of zeros does not count.
std::vector<Array> outputs_for_other_inputs(const Trial& trial) {
  std::vector<Array> inputs;
  bool any_changed = false;
  for (const Array& input : trial.inputs) {
    if (input.dtype() == DType::string) return {};
    inputs.push_back(disturbed(input));
    const bool changed = inputs.back().bytes() != input.bytes();
    if (!changed && input.dtype() != DType::f32) return {};
    any_changed |= changed;
  }
  if (!any_changed) return {};
  try {
    return inspect::run_once(trial.subject->library, inputs, {.model = trial.subject->model});
  } catch (const Error&) {
    return {};  // the model refuses these inputs, so it does look at them
  }
}

// Empty if the output is informative.
std::string why_constant(const Trial& trial, size_t output, const std::vector<Array>& others) {
  const Array& expected = trial.expected[output];
  if (expected.dtype() == DType::string) return "";
  if (expected.count() == 0) return "is empty";
  if (trial.inputs.empty()) return "is constant: the model has no inputs";
  const std::optional<DetectionRule>& detections = trial.rules.detections;
  // One class for every box, or one count for every image, is common and does no harm.
  if (detections && (output == detections->classes || output == detections->count)) return "";
  if (expected.count() > 1 && expected.dtype() != DType::c64 && is_uniform(expected)) {
    return fmt::format("is constant: every element is {:g}", expected.number(0));
  }
  // A class or a count may well be the same for two inputs.
  if (!others.empty() && is_float(expected.dtype()) &&
      compare(others[output], expected, {}).passed) {
    return "is constant: another input gives the same values";
  }
  return "";
}

bool ever_changes(const Trial& trial, size_t output, const std::vector<Array>& others) {
  const auto differs = [&](const std::vector<Array>& outputs) {
    return !outputs.empty() && !compare(outputs[output], trial.expected[output], {}).passed;
  };
  return differs(others) || differs(trial.rough_expected);
}

}  // namespace

Weaknesses find_weaknesses(const Trial& trial) {
  const std::vector<Array> others = outputs_for_other_inputs(trial);
  Weaknesses found;
  bool any_tells = false;
  for (size_t output = 0; output < trial.expected.size(); ++output) {
    const std::string& name = trial.subject->outputs()[output].name;
    if (!trial.checks(output)) {
      found.warnings.push_back(
          fmt::format("output '{}' is not in the case, so it is not checked", name));
      continue;
    }
    const std::string why = why_constant(trial, output, others);
    any_tells = any_tells || why.empty() || ever_changes(trial, output, others);
    if (!why.empty()) {
      found.warnings.push_back(fmt::format("output '{}' {}, so a match proves nothing", name, why));
    }
  }
  // Without inputs there are no better ones to ask for.
  if (!any_tells && !trial.is_recorded && !trial.inputs.empty()) {
    found.fatal = Problem{
        "no output changes with these inputs, so nothing is verified",
        fmt::format("give an input that the model responds to with --feed {}=FILE.npy, or record "
                    "TensorFlow's results with record_cases.py and pass --case DIR",
                    trial.subject->inputs()[0].name)};
  }
  return found;
}

}  // namespace forge::verify
