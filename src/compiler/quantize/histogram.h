#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace forge::compiler {

// An interval of real numbers that holds zero.
struct ValueRange {
  float low = 0;
  float high = 0;
};

// Of finite numbers. Its bins are equally wide and lie around zero. They double in width when a
// number falls outside them, so the counts do not depend on the order of the numbers.
class Histogram {
 public:
  // `range` must hold the values.
  void add(std::span<const float> values, ValueRange range);

  ValueRange range() const { return range_; }
  std::vector<float> bin_centers() const;

  // The range for 256 evenly spaced values that gives the least squared error. A narrower one
  // rounds more finely, and clips more. If the numbers are only ever passed to one function,
  // `images` are its values at the bins' centers, and the error that counts is that of its result.
  ValueRange best_range(std::span<const float> images = {}) const;

 private:
  static constexpr int kBins = 4096;

  void widen();
  int bin_of(float value) const;

  std::vector<int64_t> counts_ = std::vector<int64_t>(kBins);
  float bin_width_ = 0;  // a power of two, once any number is not zero
  ValueRange range_;
};

}  // namespace forge::compiler
