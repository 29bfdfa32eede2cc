#pragma once

#include <optional>
#include <vector>

#include "graph/array.h"
#include "graph/params.h"
#include "kernel_harness.h"

// Runs single kernels on Arrays, for the fuzzers that link the graph's library.
namespace forge::fuzz {

// Nothing if the kernel fails.
inline std::optional<std::vector<Array>> call(const rt::Kernel& kernel,
                                              const std::vector<Array>& inputs,
                                              const std::vector<DType>& output_types,
                                              const Params& params = {}) {
  std::vector<rt::Tensor> views;
  views.reserve(inputs.size());
  for (const Array& input : inputs) views.push_back(input.view());
  KernelRunner runner;
  std::vector<Array> outputs;
  for (const rt::Tensor& output :
       runner.run_with_bytes(kernel, views, output_types, params.bytes())) {
    outputs.push_back(Array::copy_of(output));
  }
  if (outputs.empty()) return std::nullopt;
  return outputs;
}

}  // namespace forge::fuzz
