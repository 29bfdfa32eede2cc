#include "compiler/quantize/histogram.h"

#include <algorithm>
#include <cmath>

namespace forge::compiler {
namespace {

// An end of the range is tried at these many even steps, down to an eighth of its extreme.
constexpr int kRangeSteps = 64;
// Rounding errors average out in the next layer's sums, but clipping always errs in one direction.
// And new samples reach further than those that were seen.
constexpr double kClippingWeight = 16;
constexpr float kMinBinWidth = 0x1p-80F;

struct FilledBin {
  double count;
  double center;
  double image;
  double slope;
};

double squared(double x) {
  return x * x;
}

}  // namespace

void Histogram::add(std::span<const float> values, ValueRange range) {
  range_ = {std::min(range_.low, range.low), std::max(range_.high, range.high)};
  const float reach = std::max(-range_.low, range_.high);
  if (reach == 0) return;
  if (bin_width_ == 0) bin_width_ = kMinBinWidth;
  // With a bin to spare, for the rounding of a value's place.
  while (reach / bin_width_ >= kBins / 2.F - 1) widen();
  const float bins_per_unit = 1 / bin_width_;
  int64_t* counts = counts_.data();
  for (const float value : values) ++counts[static_cast<int>(value * bins_per_unit + kBins / 2.F)];
}

void Histogram::widen() {
  std::vector<int64_t> merged(kBins);
  for (int bin = 0; bin < kBins; ++bin) merged[kBins / 4 + bin / 2] += counts_[bin];
  counts_ = std::move(merged);
  bin_width_ *= 2;
}

int Histogram::bin_of(float value) const {
  return static_cast<int>(value / bin_width_ + kBins / 2.F);
}

std::vector<float> Histogram::bin_centers() const {
  std::vector<float> centers(kBins);
  for (int bin = 0; bin < kBins; ++bin)
    centers[bin] = (static_cast<float>(bin) - (kBins - 1) / 2.F) * bin_width_;
  return centers;
}

ValueRange Histogram::best_range(std::span<const float> images) const {
  if (bin_width_ == 0) return range_;
  const std::vector<float> centers = bin_centers();
  if (images.empty()) images = centers;
  std::vector<FilledBin> bins;
  for (int bin = 0; bin < kBins; ++bin) {
    if (counts_[bin] == 0) continue;
    const int left = std::min(bin, kBins - 2);
    bins.push_back({static_cast<double>(counts_[bin]), centers[bin], images[bin],
                    (double{images[left + 1]} - images[left]) / bin_width_});
  }

  const auto error_of = [&](ValueRange range) {
    const double rounding = squared((double{range.high} - range.low) / 255) / 12;
    const double lowest = images[bin_of(range.low)];
    const double highest = images[bin_of(range.high)];
    double error = 0;
    for (const auto& [count, center, image, slope] : bins) {
      // What rounds to zero errs by no more than its own size.
      error += count * squared(slope) * std::min(rounding, squared(center));
      if (center < range.low) error += count * kClippingWeight * squared(image - lowest);
      if (center > range.high) error += count * kClippingWeight * squared(image - highest);
    }
    return error;
  };

  ValueRange best = range_;
  double least = error_of(best);
  for (const auto end : {&ValueRange::high, &ValueRange::low, &ValueRange::high}) {
    for (int steps = kRangeSteps; steps >= kRangeSteps / 8 && range_.*end != 0; --steps) {
      ValueRange tried = best;
      tried.*end = range_.*end / kRangeSteps * static_cast<float>(steps);
      const double error = error_of(tried);
      if (!(error < least)) continue;
      best = tried;
      least = error;
    }
  }
  return best;
}

}  // namespace forge::compiler
