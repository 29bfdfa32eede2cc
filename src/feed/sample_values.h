#pragma once

#include "feed/input_values.h"
#include "verify/error_budget.h"

// From the files and folders of --calibrate to the inputs of many runs.
namespace forge::feed {

struct SampleSource {
  std::string input;  // as it was typed, and empty if it was not
  fs::path path;
};

// A file in a folder is one sample, if it fits the input. Any other holds several, as the runs of a
// stream. The sources of different inputs are paired in order. Of very many samples, only some are
// given, from all over the sources.
//
// With `has_state`, the samples in one file are a session's runs. So are files of one sample each.
verify::Samples sample_values(const std::vector<SampleSource>& sources, const Receiver& model,
                              bool has_state);

}  // namespace forge::feed
