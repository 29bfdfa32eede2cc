#pragma once

#include "compiler/compile.h"

// The passes over a whole graph. pipeline.cpp has their order, among the rules of fusion/fuse.h.
namespace forge::compiler {

// Computes in a wider type, between casts, where a node's own type has no kernel.
void widen(Graph& graph);

// Infers every value's shape, folds constants and constant branches, merges equal nodes and
// prunes, until nothing more comes of it.
void simplify(Graph& graph);

// Removes the nodes, branch results, loop variables and constants that nothing needs.
void prune(Graph& graph);

// Turns the variables that nothing assigns into constants. True if there were any.
bool freeze_variables(Graph& graph);

// Removes the optional inputs that nothing uses, such as those of a branch that was folded away.
void drop_unused_inputs(Graph& graph);

// Strips or refuses what the model's file leaves in training mode, as Graph::training_ops says.
// Where an input decides, and `warns` is set, logs the value that switches it off.
void settle_training_ops(Graph& graph, bool warns);

// Throws one Error that reports every unsupported node.
void check(const Graph& graph);

// Puts float32 convolutions and matrix multiplications on the microkernels. simplify() must follow.
void pack(Graph& graph, const Options& options);
// The ops that pack() and the passes around it may make of such a node.
std::vector<Op> packed_forms(const Node& node);
// The op that serves a GroupedConv node under Options::uses_older_kernels, rounding permitting.
Op older_conv_kernel(const Node& grouped);

// Joins packed convolutions around a depthwise one into a step that runs them by rows.
void chain_convolutions(Graph& graph);

// Moves a scale for each channel from a packed 1x1 convolution's input to its weights.
void fold_gates(Graph& graph);

// Logs the warnings of the nodes that are left, each text once.
void warn(const Graph& graph);

// Moves to the prepare block the work on constants that was not folded.
void hoist(Graph& graph);

// Writes a Program, and adds its kernels, steps and weights to the model's.
std::string emit(const std::vector<const Part*>& parts, CompiledModel& model);

}  // namespace forge::compiler
