#pragma once

#include <memory>

#include "compiler/compile.h"
#include "compiler/lowering/compact_encoding.h"

// Stores a lowered graph's weights in fewer bits.
namespace forge::compiler {

// One layer's packed weights, or an embedding table.
struct StoredWeights {
  ValueId value = 0;
  std::string node;  // one that uses them
  Channels channels;
  Weights format = Weights::f32;
  // Otherwise the prepare block expands them, in each session.
  bool is_read_in_place = false;
  // A table whose rows are these weights' columns, as a language model's embeddings are.
  std::optional<ValueId> tied_table = {};
  // Copies of a plan share this, so that a search for the formats rounds to each only once.
  std::shared_ptr<std::map<Weights, Array>> encoded = std::make_shared<std::map<Weights, Array>>();
};

std::vector<StoredWeights> find_weights(const Graph& graph, bool reads_in_place = true);

// The wanted format, or the next wider one that can hold these weights.
Weights nearest_format(const Graph& graph, const StoredWeights& stored, Weights wanted);

// Whether a few weights are so large that int8 would round most of the others to zero.
bool has_outliers(const Graph& graph, const StoredWeights& stored);

void compress_weights(Graph& graph, const std::vector<StoredWeights>& plan);
// All in their nearest format.
void compress_weights(Graph& graph, Weights weights);

}  // namespace forge::compiler
