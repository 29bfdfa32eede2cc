#pragma once

#include "compiler/quantize/histogram.h"
#include "graph/array.h"

namespace forge::compiler {

// What the samples show of one float32 tensor.
class Observation {
 public:
  // Those of the tensor's last axis, or 1 to take all of its elements together.
  explicit Observation(Dim channels) : lows_(channels), highs_(channels), sums_(channels) {}

  void add(const Array& tensor);

  // False if it held a NaN or an infinity, as a mask may, or nothing but zeros.
  bool is_quantizable() const;
  const Histogram& histogram() const { return histogram_; }
  ValueRange range(Dim channel) const { return {lows_[channel], highs_[channel]}; }
  double mean(Dim channel) const { return sums_[channel] / static_cast<double>(rows_); }

 private:
  Histogram histogram_;
  std::vector<float> lows_;
  std::vector<float> highs_;
  std::vector<double> sums_;
  int64_t rows_ = 0;
  bool is_finite_ = true;
};

}  // namespace forge::compiler
