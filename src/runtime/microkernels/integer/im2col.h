#pragma once

#include "runtime/microkernels/integer/qgemm.h"

namespace forge::rt {

// A convolution's input, as a matrix with a row for each output pixel: its patch.
struct Patches {
  const int8_t* input;  // at the group's first channel
  const int8_t* input_end;
  SlidingAxis axes[3];
  Dim channels;
  Dim group_channels;
  int8_t padding;
  // A patch that lies wholly inside is `runs` runs of `run_length` adjacent bytes.
  Dim runs;
  Dim run_length;
  const Dim* run_offsets;  // from its first byte, rising
};

// The copies must be those of qgemm_block.
FORGE_MICROKERNEL(pack_patches, (avx512_vnni, avx512, avx2, i8mm, dotprod), const Patches& patches,
                  Range pixels, const QGemmScratch& scratch, PackedRows& packed)

}  // namespace forge::rt
