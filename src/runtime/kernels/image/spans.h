#pragma once

#include <cmath>

#include "runtime/kernels/image/resize.h"
#include "runtime/microkernels/numeric/span_table.h"

namespace forge::rt {

// The spans of all output pixels along one axis.
class Spans {
 public:
  using Tap = SpanTable::Tap;

  Status allocate(Context& c, Dim pixels, Dim max_taps) {
    table_.pixels = pixels;
    table_.max_taps = max_taps;
    FORGE_TRY(c.temporary(pixels, table_.counts));
    for (Dim i = 0; i < pixels; ++i) table_.counts[i] = 0;
    return c.temporary(dim_product(pixels, max_taps), table_.taps);
  }

  void add(Dim pixel, Dim source, float weight) {
    if (table_.counts[pixel] < table_.max_taps)
      begin(pixel)[table_.counts[pixel]++] = {source, weight};
  }

  // Makes a pixel's weights add up to 1, unless they add up to next to nothing.
  void normalise(Dim pixel) {
    float total = 0;
    for (const Tap* tap = begin(pixel); tap != end(pixel); ++tap) total += tap->weight;
    const float scale = std::fabs(total) > 1e-35F ? 1 / total : 0;
    for (Tap* tap = begin(pixel); tap != end(pixel); ++tap) tap->weight *= scale;
  }

  Tap* begin(Dim pixel) const { return table_.taps + pixel * table_.max_taps; }
  Tap* end(Dim pixel) const { return begin(pixel) + table_.counts[pixel]; }
  const SpanTable& table() const { return table_; }

 private:
  SpanTable table_ = {};
};

// Keys's cubic, whose slope at a distance of 1 is `a`.
inline float keys_cubic(float x, float a) {
  if (x >= 2) return 0;
  return x >= 1 ? ((a * x - 5 * a) * x + 8 * a) * x - 4 * a : ((a + 2) * x - (a + 3)) * x * x + 1;
}

// With half-pixel centres TensorFlow uses another slope, and drops the taps outside the image where
// it otherwise repeats the edge.
inline Status find_bicubic_spans(Context& c, const ResizeAxis& axis, Spans& spans) {
  const bool centred = c.params<ResizeParams>().half_pixel_centers != 0;
  FORGE_TRY(spans.allocate(c, axis.output_size(), 4));
  for (Dim pixel = 0; pixel < axis.output_size(); ++pixel) {
    const float low = std::floor(axis.source(pixel));
    constexpr float kTableSteps = 1024;  // TensorFlow looks its weights up in a table
    const float fraction = std::rint((axis.source(pixel) - low) * kTableSteps) / kTableSteps;
    for (int offset = -1; offset <= 2; ++offset) {
      const Dim source = static_cast<Dim>(low) + offset;
      if (centred && axis.clamp(source) != source) continue;
      const float distance = std::fabs(static_cast<float>(offset) - fraction);
      spans.add(pixel, axis.clamp(source), keys_cubic(distance, centred ? -0.5F : -0.75F));
    }
    if (centred) spans.normalise(pixel);
  }
  return Status::ok;
}

}  // namespace forge::rt
