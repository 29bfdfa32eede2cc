#pragma once

#include "graph/quantized/quantized_type.h"
#include "runtime/params/integer_layer_params.h"

namespace forge {

// An LSTM of int8 inputs, weights and outputs, with an int16 cell. Each of its weights is a
// symmetric constant with one scale. The matrices are [units, depth].
struct IntegerLstm {
  struct Gate {
    ValueId weights;
    ValueId recurrent_weights;
    ValueId bias;                              // int32
    std::optional<ValueId> peephole = {};      // int16
    std::optional<ValueId> norm_weights = {};  // int16; every gate has them, or none
    float sum_scale = 1.F / 4096;              // another is for the input of a layer norm
  };
  struct Projection {
    ValueId weights;
    std::optional<ValueId> bias;
    int32_t limit;  // of the output's integers, or 0 for none
  };

  std::vector<Gate> gates;  // forget, cell, output, and then input, unless that is 1 - forget
  std::optional<Projection> projection;
  QuantizedType input;
  QuantizedType hidden;  // before the projection
  QuantizedType output;
  QuantizedType cell;  // its scale is a power of two
  float cell_clip = 0;
  std::optional<Dim> peephole_width = {};  // see rt::QLstmParams; by default, all the cells
};

class IntegerLstmCell {
 public:
  // Lays the weights out, so `out` should be outside any loop.
  IntegerLstmCell(GraphBuilder& out, IntegerLstm lstm);

  // For the last axis of x, which may hold all the timesteps.
  ValueId input_sums(GraphBuilder& out, ValueId x) const;
  // Replaces the states, which are the output and the cell, and gives the output.
  ValueId step(GraphBuilder& out, ValueId input_sums, std::vector<ValueId>& states) const;

 private:
  ValueId project(GraphBuilder& out, ValueId hidden) const;

  IntegerLstm lstm_;
  rt::QLstmParams params_{};
  ValueId weights_;
  ValueId recurrent_weights_;
  ValueId biases_;
  ValueId peepholes_;
  ValueId norm_weights_;
};

// The Q3.12 gates of QBasicLstmCell, from int32 sums of that scale. It rounds twice, ties upwards.
ValueId emit_basic_lstm_gates(GraphBuilder& out, ValueId sums, float scale);

}  // namespace forge
