#pragma once

#include "driver/compile_library.h"

// Storing weights as fp16, int8 or int4, and what that costs in accuracy.
namespace forge::driver {

struct Rounding {
  std::vector<package::WeightError> errors;
  std::vector<compiler::WiderLayer> wider_layers;
};

// Gives the lowered models the weights that their specs ask for, and logs how far the outputs move.
Rounding round_weights(std::vector<compiler::Part>& parts, const std::vector<ModelSpec>& models,
                       const std::vector<InputNames>& input_names);

// Throws if an error is past its model's max_error.
void check_weight_errors(const LibrarySpec& library,
                         const std::vector<package::WeightError>& errors);

}  // namespace forge::driver
