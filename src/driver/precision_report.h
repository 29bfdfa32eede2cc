#pragma once

#include "driver/specs.h"
#include "package/model.h"
#include "verify/error_budget.h"

// What --precision costs: it is logged, kept for the report, and held to --max-error.
namespace forge::driver {

// For the library's model of that index. There is an error for each of the graph's outputs.
void report_precision_errors(size_t index, const ModelSpec& model, const Graph& graph,
                             const std::vector<verify::OutputError>& errors, size_t sample_count,
                             package::Accuracy& accuracy);

// `nodes` name the layers that stay float32 to keep within the limit.
void report_float_layers(size_t index, const ModelSpec& model, const Words& nodes,
                         package::Accuracy& accuracy);

// Throws if an error, of the precision or of the weights, is past its model's max_error.
void check_accuracy(const LibrarySpec& library, const package::Accuracy& accuracy);

}  // namespace forge::driver
