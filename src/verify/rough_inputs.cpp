#include "verify/rough_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "verify/quantized_values.h"

namespace forge::verify {
namespace {

constexpr Dim kMinElements = 16;
constexpr Dim kMinAxisLength = 8;

// The share by which inputs are moved, and how often, to learn which outputs depend on rounding.
constexpr double kNudge = 1e-3;
constexpr int kMaxNudges = 8;
// An element that moves by this share of its size has jumped.
constexpr double kJump = 10 * kNudge;

template <typename Function>
Array mapped(const Array& array, const Function& function) {
  std::string bytes;
  for (Dim i = 0; i < array.count(); ++i) {
    bytes += Array::scalar(array.dtype(), function(array.number(i), i)).bytes();
  }
  return {array.dtype(), array.shape(), std::move(bytes)};
}

// Each odd attempt goes the opposite way of the one before, so that a threshold is crossed.
std::vector<Array> nudged(std::vector<Array> inputs, int attempt) {
  std::mt19937 random(attempt / 2);
  const double step = attempt % 2 == 0 ? kNudge : -kNudge;
  for (Array& input : inputs) {
    if (!is_float(input.dtype())) continue;
    input = mapped(input, [&](double x, Dim) { return x * (random() % 2 ? 1 + step : 1 - step); });
  }
  return inputs;
}

double largest_finite(const Array& array, Dim begin, Dim end) {
  double largest = 0;
  for (Dim i = begin; i < end; ++i) {
    if (std::isfinite(array.number(i))) largest = std::max(largest, std::abs(array.number(i)));
  }
  return largest;
}

// One output's elements that are off by more than the tolerance allows.
class Suspects {
 public:
  // The tolerance is a share of the output's size on even inputs, or of the element's own row.
  Suspects(const Array& actual, const Array& expected, double usual_size,
           const Tolerance& tolerance)
      : actual_(actual), expected_(expected), layout_(compare_layout(actual, expected)) {
    if (layout_ || expected.count() == 0) return;
    const bool may_differ = is_float(expected.dtype()) || tolerance.covers_integers;
    const Dim length = expected.shape().rank > 0 ? expected.shape().back() : 1;
    for (Dim row = 0; row < expected.count(); row += length) {
      const double size = std::max(usual_size, largest_finite(expected, row, row + length));
      const double limit = may_differ ? tolerance.limit * size : 0;
      jumps_.push_back(is_float(expected.dtype()) ? std::max(limit, kJump * size) : limit);
      for (Dim i = row; i < row + length; ++i) {
        // Once something has overflowed, little is defined.
        if (std::isfinite(expected.number(i)) && !(error_at(i) <= limit)) elements_.push_back(i);
      }
    }
  }

  bool any() const { return layout_ || !elements_.empty(); }

  // Clears those that a nudge of the inputs moves as far in the reference itself.
  void excuse(const Array& moved) {
    if (compare_layout(moved, expected_)) {
      layout_.reset();
      elements_.clear();
      return;
    }
    std::erase_if(elements_, [&](Dim i) {
      return !std::isfinite(moved.number(i)) ||
             error_at(i) <= std::abs(moved.number(i) - expected_.number(i));
    });
    // In a quantized network, one value that rounds the other way sets off jumps anywhere.
    if (count_jumps(moved) >= std::ssize(elements_)) elements_.clear();
  }

  Comparison verdict() const {
    if (!any()) return {true, 0, {}};
    const std::string fault =
        layout_ ? layout_->message
                : fmt::format("{} of {} elements differ; element {} is {:.9g}, not {:.9g}",
                              elements_.size(), expected_.count(), elements_[0],
                              actual_.number(elements_[0]), expected_.number(elements_[0]));
    return mismatch("on inputs with runs of zeros and a wide range, " + fault);
  }

 private:
  double error_at(Dim i) const { return std::abs(actual_.number(i) - expected_.number(i)); }

  Dim count_jumps(const Array& moved) const {
    Dim count = 0;
    for (Dim i = 0; i < moved.count() && !jumps_.empty(); ++i) {
      const double jump = jumps_[i / (moved.count() / std::ssize(jumps_))];
      if (std::abs(moved.number(i) - expected_.number(i)) > jump) ++count;
    }
    return count;
  }

  Array actual_;
  Array expected_;
  std::optional<Comparison> layout_;
  std::vector<Dim> elements_;
  std::vector<double> jumps_;  // by row, the change that counts as one
};

bool compares_elements(const Trial& trial, size_t output) {
  const OutputRule& rule = trial.rules.outputs[output];
  const DType type = trial.expected[output].dtype();
  const std::optional<DetectionRule>& detections = trial.rules.detections;
  return type != DType::string && type != DType::c64 && rule.checks_values &&
         !rule.tolerance.of_mean &&
         !(detections && std::ranges::count(detections->outputs(), output) > 0);
}

}  // namespace

Array roughened(const Array& array, const compiler::Port& port, double peak) {
  const std::optional<QuantizedValues> quantized = quantized_values(port);
  if ((!is_float(array.dtype()) && !quantized) || array.count() < kMinElements) return array;
  const Shape& shape = array.shape();
  int axis = shape.rank > 2 ? 1 : 0;
  while (axis + 1 < shape.rank && shape[axis] < kMinAxisLength) ++axis;
  const Dim stride = shape.count(axis + 1, shape.rank);
  const double bands[] = {1, 1, 0, 0, 1e-3, 1, 1, peak};
  return mapped(array, [&](double x, Dim i) {
    // The runs start off the grid of any tile.
    const Dim place = std::max<Dim>(i / stride % shape[axis] - (shape[axis] > 32 ? 1 : 0), 0);
    const double factor = bands[place * std::ssize(bands) / shape[axis]];
    if (!quantized) return x * factor;
    return quantized->clamp(quantized->zero_point +
                            std::trunc((x - quantized->zero_point) * factor));
  });
}

std::map<size_t, Comparison> judge_rough_run(const Trial& trial, const std::vector<Array>& actual) {
  std::map<size_t, Suspects> outputs;
  for (size_t i = 0; i < actual.size(); ++i) {
    if (!compares_elements(trial, i)) continue;
    const double usual_size = largest_finite(trial.expected[i], 0, trial.expected[i].count());
    outputs.try_emplace(i, actual[i], trial.rough_expected[i], usual_size,
                        trial.rules.outputs[i].tolerance);
  }
  const auto is_suspect = [](const auto& output) { return output.second.any(); };
  for (int attempt = 0; attempt < kMaxNudges && std::ranges::any_of(outputs, is_suspect);
       ++attempt) {
    const std::vector<Array> moved = trial.try_reference(nudged(trial.rough_inputs, attempt));
    if (moved.empty()) continue;
    for (auto& [output, suspects] : outputs) suspects.excuse(moved[output]);
  }
  std::map<size_t, Comparison> results;
  for (const auto& [output, suspects] : outputs) results[output] = suspects.verdict();
  return results;
}

}  // namespace forge::verify
