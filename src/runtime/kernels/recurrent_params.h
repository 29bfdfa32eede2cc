#pragma once

#include <cstdint>

namespace forge::rt {

struct BlockLstmParams {
  float forget_bias;
  float cell_clip;  // none unless positive
  int32_t use_peephole;
  int32_t forget_gate_second;  // the gates' order is i, f, c, o rather than i, c, f, o
};

struct CudnnRnnParams {
  enum class Cell : int32_t { lstm, gru, relu, tanh };

  Cell cell;
  int32_t bidirectional;
  int32_t time_major;
};

}  // namespace forge::rt
