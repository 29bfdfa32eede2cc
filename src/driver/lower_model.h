#pragma once

#include "compiler/pipeline.h"
#include "driver/compile_library.h"

namespace forge::driver {

// One of a library's models.
struct ModelToLower {
  const ModelSpec& spec;
  const InputNames& input_names;
  size_t index = 0;
  std::vector<compiler::Port> library_inputs = {};  // see samples.h
};

// As compiler::lower_through(). With --precision int8, it calibrates and quantizes the graph on the
// way, and with fp16 it chooses the float16 layers. It adds what that costs to `accuracy`.
void lower_model(Graph& graph, const compiler::Options& options, const ModelToLower& model,
                 package::Accuracy& accuracy,
                 const compiler::Pass& last = compiler::pipeline().back());

}  // namespace forge::driver
