#pragma once

#include "runtime/microkernels/integer/qgemm.h"

namespace forge::rt {

constexpr Dim kMinLineBytes = 4 * kPanel;

// A convolution's input, as a matrix with a row for each output pixel: its patch.
struct Patches {
  const int8_t* input;  // at the group's first channel
  const int8_t* input_end;
  SlidingAxis axes[3];
  Dim channels;
  Dim group_channels;
  int8_t padding;
  // Working memory: the group's channels of all the columns under one row of the patches, and
  // kMinLineBytes more.
  int8_t* line;
};

// The copies must be those of qgemm_block.
FORGE_MICROKERNEL(pack_patches, (avx512_vnni, avx512, avx2, i8mm, dotprod), const Patches& patches,
                  Range pixels, const QGemmScratch& scratch, PackedRows& packed)

}  // namespace forge::rt
