#include "compiler/quantize/observation.h"

#include <algorithm>
#include <cmath>

namespace forge::compiler {
namespace {

// Within these, no product of two scales leaves float32.
constexpr float kMinQuantizedSpan = 1e-15F;
constexpr float kMaxQuantizedSpan = 1e15F;

}  // namespace

void Observation::add(const Array& tensor) {
  const std::span values = tensor.elements<float>();
  const size_t channels = sums_.size();
  float* lows = lows_.data();
  float* highs = highs_.data();
  double* sums = sums_.data();
  for (size_t row = 0; row < values.size(); row += channels, ++rows_) {
    for (size_t channel = 0; channel < channels; ++channel) {
      const float value = values[row + channel];
      lows[channel] = lows[channel] < value ? lows[channel] : value;
      highs[channel] = highs[channel] > value ? highs[channel] : value;
      sums[channel] += value;
    }
  }
  is_finite_ = std::ranges::all_of(sums_, [](double sum) { return std::isfinite(sum); });
  if (is_finite_) histogram_.add(values, {std::ranges::min(lows_), std::ranges::max(highs_)});
}

bool Observation::is_quantizable() const {
  const auto [low, high] = histogram_.range();
  return is_finite_ && high - low > kMinQuantizedSpan && high - low < kMaxQuantizedSpan;
}

}  // namespace forge::compiler
