#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/compact_panels.h"

namespace forge::rt {

// A view of weights whose format is valid.
CompactMatrix compact_matrix(const void* panels, const CompactFormat& format, Dim k_size);
// Of float16 in the layout of panels.h.
CompactMatrix half_matrix(const f16* panels, Dim k_size);

// Checks that a tensor of bytes holds a matrix of [K, N]. The format is part of its data, so only a
// run can.
Status read_compact(Context& c, const Tensor& tensor, Dim k_size, Dim n_size,
                    CompactMatrix& matrix);
// The same for the microkernels, which take panels of kPanel lanes alone.
Status read_compact_panels(Context& c, const Tensor& tensor, Dim k_size, Dim n_size,
                           CompactMatrix& matrix);

// Writes a column's weights `step` floats apart. It is the reference for the microkernels.
void widen_column(const CompactMatrix& matrix, Dim column, float* to, Dim step = 1);

// Writes those panels in the layout of panels.h, from `to` on.
void widen_panels(CpuFeatures cpu, const CompactMatrix& matrix, Range panels, float* to);

}  // namespace forge::rt
