#pragma once

#include "runtime/kernels/common/window.h"
#include "runtime/microkernels/sliding.h"

namespace forge::rt {

// An image of which a buffer may hold only the latest rows, in a ring.
struct ImageRows {
  const float* data;
  Dim row_floats;
  Dim capacity = kMaxDim;
  Dim origin = 0;  // a row that lies at `data`

  Dim slot(Dim row) const {
    return row - origin < capacity ? row - origin : (row - origin) % capacity;
  }
  // The first row after this one that lies at `data` again.
  Dim wrap_after(Dim row) const { return row - slot(row) + capacity; }
  const float* at(Dim row) const { return data + slot(row) * row_floats; }
};

// Whether slide_rows() takes a depthwise convolution with this window.
bool slides(const Window& window);

// Computes some rows and channels of one image. `output` starts at the first of those rows.
void slide_rows(CpuFeatures cpu, const Window& window, const ImageRows& input, const float* panels,
                const Output& output, Range rows, Range channels);

}  // namespace forge::rt
