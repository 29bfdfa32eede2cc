#pragma once

#include <vector>

#include "graph/scan.h"
#include "import/tflite/convert/lite_op.h"

// What the recurrent ops share, whatever the types of their weights and inputs.
namespace forge::tflite {

// One direction of a layer. The cell is a ScanStep whose first state is its output.
struct Direction {
  std::vector<ValueId> inputs;
  std::vector<size_t> state_inputs;
  ScanStep cell;
  bool is_backward = false;
};

// Gives the outputs of all the timesteps, and assigns the states.
ValueId run_direction(LiteOp& op, const Direction& direction, bool is_time_major);

// The second half of SVDF. It adds the newest features to the state, and gives the sums of the
// filters over time and the bias, in the type of those filters.
ValueId filter_over_time(LiteOp& op, ValueId features, ValueId time_filters);

}  // namespace forge::tflite
