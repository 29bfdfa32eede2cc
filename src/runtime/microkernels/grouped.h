#pragma once

#include "runtime/microkernels/gemm.h"

namespace forge::rt {

// A convolution whose groups share each tile's pointers. Group g multiplies the `kc` channels from
// g * kc on by its own `width` columns. The pointers to padding must reach past the last channel.
struct GroupedGemm {
  Gemm gemm;
  Dim width;
  const int32_t* first_channels;  // that each column reads, filled up to whole panels
};

FORGE_MICROKERNEL(grouped_block, (avx512, avx2), const GroupedGemm& conv, Range pixels,
                  Range columns, int worker)

}  // namespace forge::rt
