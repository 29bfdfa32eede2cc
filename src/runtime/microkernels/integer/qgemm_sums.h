#pragma once

#include "runtime/microkernels/integer/qgemm.h"

namespace forge::rt {

// The settings of a QOutput that keeps its int32 sums, less each row's zero point times the
// column's sum of weights. Those sums are filled up to whole panels.
struct RowZeroPoints {
  const int32_t* column_sums;
  const int32_t* zero_points;
  Dim step;  // 0 if the rows share one
};

// A qgemm_block for such an output, and a filter with no zero point. Only its VNNI copy differs.
FORGE_MICROKERNEL(qgemm_sums_block, (avx512_vnni), const QGemm& gemm, const PackedRows& packed,
                  Range rows, Range columns, const QGemmScratch& scratch)

}  // namespace forge::rt
