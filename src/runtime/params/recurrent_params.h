#pragma once

#include "runtime/params/fields.h"

namespace forge::rt {

struct BlockLstmParams {
  float forget_bias;
  float cell_clip;  // none unless positive
  int32_t use_peephole;
  int32_t forget_gate_second;  // the gates' order is i, f, c, o rather than i, c, f, o
  FORGE_FIELDS(forget_bias, cell_clip, use_peephole, forget_gate_second)
};

struct CudnnRnnParams {
  FORGE_MEMBER_ENUM(Cell, lstm, gru, relu, tanh)

  Cell cell;
  int32_t bidirectional;
  int32_t time_major;
  FORGE_FIELDS(cell, bidirectional, time_major)
};

}  // namespace forge::rt
