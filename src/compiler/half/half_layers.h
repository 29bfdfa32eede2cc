#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"

// Which of a model's layers can compute in float16, as far as the graph alone tells.
namespace forge::compiler {

// A convolution or a matrix multiplication with weights, by the name of the model's node.
struct HalfLayer {
  std::string name;
  // Why it stays float32, as in "..., as its weights are not constants". Empty if it need not.
  std::string_view obstacle;
};

// In the order in which they run. The graph has its sensitive values marked, and is not yet packed.
std::vector<HalfLayer> find_half_layers(const Graph& graph);

// The names of those with no obstacle.
std::vector<std::string> names_of_usable(const std::vector<HalfLayer>& layers);

// Whether they are all within float16's range, and are not all too small for it.
bool fit_halves(std::span<const float> numbers);

}  // namespace forge::compiler
