#include "runtime/kernels/integer/int8_packing.h"

#include <cstring>

namespace forge::rt {

void pack_int8_panels(const int8_t* matrix, Dim k, Dim columns, Dim stride, Dim word,
                      int8_t* panels) {
  const Dim padded_k = round_up(k, word);
  std::memset(panels, 0, panel_count(columns) * padded_k * kPanel);
  for (Dim first = 0; first < columns; first += kPanel, panels += padded_k * kPanel) {
    const Dim width = columns - first < kPanel ? columns - first : kPanel;
    Dim row = 0;
    // The usual case, in a form that the compiler vectorises.
    for (; word == kQuad && width == kPanel && row + kQuad <= k; row += kQuad) {
      int8_t rows[kQuad][kPanel];
      for (Dim i = 0; i < kQuad; ++i)
        std::memcpy(rows[i], matrix + (row + i) * stride + first, kPanel);
      for (Dim n = 0; n < kPanel; ++n) {
        for (Dim i = 0; i < kQuad; ++i) panels[row * kPanel + n * kQuad + i] = rows[i][n];
      }
    }
    for (; row < k; ++row) {
      int8_t* to = panels + row / word * word * kPanel + row % word;
      for (Dim n = 0; n < width; ++n) to[n * word] = matrix[row * stride + first + n];
    }
  }
}

void sum_int8_columns(const int8_t* matrix, Dim k, Dim columns, Dim stride, int32_t zero_point,
                      int32_t* sums) {
  std::memset(sums, 0, round_up(columns, kPanel) * sizeof(int32_t));
  for (Dim row = 0; row < k; ++row, matrix += stride) {
    for (Dim n = 0; n < columns; ++n) {
      sums[n] = wrap_to_int32(int64_t{sums[n]} + matrix[n] - zero_point);
    }
  }
}

void fold_zero_point(const int32_t* bias, int32_t zero_point, Dim columns, int32_t* sums) {
  for (Dim n = 0; n < columns; ++n) {
    sums[n] = wrap_to_int32((bias != nullptr ? bias[n] : 0) - int64_t{zero_point} * sums[n]);
  }
}

void pack_scaling(const double* scales, Dim step, Dim columns, PanelScaling* panels) {
  Multiplier multiplier = {};
  for (Dim n = 0; n < round_up(columns, kPanel); ++n) {
    if (n < columns && (n == 0 || step != 0)) multiplier = quantize_multiplier(scales[n * step]);
    PanelScaling& panel = panels[n / kPanel];
    panel.significands[n % kPanel] = multiplier.significand;
    // Any shift will do for zero, so it gets one that the tiles take.
    panel.right_shifts[n % kPanel] = multiplier.significand == 0 ? 1 : -multiplier.exponent;
  }
}

}  // namespace forge::rt
