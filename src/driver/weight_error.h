#pragma once

#include "cli/output.h"
#include "driver/compile_library.h"
#include "package/model_record.h"

// What compact weights cost in accuracy.
namespace forge::cli {

struct Rounding {
  std::vector<package::WeightError> errors;
  std::vector<compiler::WiderLayer> wider_layers;
};

// Gives the lowered models the weights that their arguments ask for, and logs how far the outputs
// move. Without --max-error, the layers that would move them too far stay wider.
Rounding round_weights(std::vector<compiler::Part>& parts, const std::vector<LoadedModel>& models);

// Throws if an error is past its model's --max-error.
void check_weight_errors(const Arguments& library, const std::vector<package::WeightError>& errors);

// Adds them and the wider layers to a command's report, if there are any.
void report_weight_errors(const compiler::CompiledModel& library,
                          const std::vector<package::WeightError>& errors, Json& report);

}  // namespace forge::cli
