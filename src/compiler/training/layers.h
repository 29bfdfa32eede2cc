#pragma once

#include <set>

#include "compiler/training/randomness.h"

// Finds, by their structure, the layers that a graph runs in training mode.
namespace forge::compiler {

struct TrainingLayer {
  std::string_view what;  // "dropout"
  std::string name;
  const Node* node = nullptr;  // where the training behaviour meets the data
  // The values that stand for the layer's at inference. Empty if forge cannot tell.
  std::map<ValueId, ValueId> bypass = {};
  std::optional<ValueId> rate = {};  // if that is not known at build time
  bool may_be_meant = false;         // some models are made to run this way
};

// These may add constants to the graph, for a bypass.
std::optional<TrainingLayer> as_dropout(Graph& graph, const Randomness& random, const Node& node);
std::optional<TrainingLayer> as_gaussian_noise(const Graph& graph, const Randomness& random,
                                               const Node& node);
std::optional<TrainingLayer> as_augmentation(const Graph& graph, const Randomness& random,
                                             const Node& node);
std::vector<TrainingLayer> find_batch_norms(Graph& graph, const Randomness& random);

// The name scope that holds a node and the generator of the noise that it uses. May be empty.
std::string shared_scope(const Node& node, const Distribution& noise);
// That, or else the node's name.
std::string layer_name(const Node& node, const Distribution& noise);

// Whether the noise comes from a SeedGenerator, as it does in every layer of Keras 3.
bool has_keras_seed(const Graph& graph, const Distribution& noise);

// Removes the assignments to those of the variables that nothing else reads, and gives those.
std::set<int32_t> drop_unread_state(Graph& graph, std::set<int32_t> variables);

}  // namespace forge::compiler
