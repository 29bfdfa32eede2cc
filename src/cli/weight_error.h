#pragma once

#include "cli/load.h"
#include "cli/output.h"
#include "package/model_record.h"

// What compact weights cost in accuracy.
namespace forge::cli {

// Runs each model that has them beside its float32 form, and logs how far the outputs lie apart.
std::vector<package::WeightError> measure_weight_errors(LoadedLibrary& library);

// Throws if an error is past its model's --max-error.
void check_weight_errors(const Arguments& library, const std::vector<package::WeightError>& errors);

// Adds them to a command's report, if there are any.
void report_weight_errors(const compiler::CompiledModel& library,
                          const std::vector<package::WeightError>& errors, Json& report);

}  // namespace forge::cli
