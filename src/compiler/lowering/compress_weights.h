#pragma once

#include "compiler/compile.h"

// Stores a lowered graph's weights in fewer bits, and has the prepare block expand them.
namespace forge::compiler {

// Weights as [outer, length, inner], in which a channel runs along the middle axis.
struct Channels {
  Dim outer = 1;
  Dim length = 1;
  Dim inner = 1;

  Dim of(Dim weight) const { return weight / (length * inner) * inner + weight % inner; }
};

// One layer's packed weights, or an embedding table.
struct StoredWeights {
  ValueId value = 0;
  std::string node;  // one that uses them
  Channels channels;
  Weights format = Weights::f32;
};

std::vector<StoredWeights> find_weights(const Graph& graph);

// The wanted format, or the next wider one that can hold these weights.
Weights nearest_format(const Graph& graph, const StoredWeights& stored, Weights wanted);

// Whether a few weights are so large that int8 would round most of the others to zero.
bool has_outliers(const Graph& graph, const StoredWeights& stored);

void compress_weights(Graph& graph, const std::vector<StoredWeights>& plan);
// All in their nearest format.
void compress_weights(Graph& graph, Weights weights);

}  // namespace forge::compiler
