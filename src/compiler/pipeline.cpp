#include "compiler/pipeline.h"

#include <fmt/format.h>

#include "compiler/analysis/sensitivity.h"
#include "compiler/fusion/fuse.h"
#include "compiler/half/half_layers.h"
#include "compiler/half/half_precision.h"
#include "compiler/integer/integer_rules.h"
#include "compiler/integer/qdq_rules.h"
#include "compiler/lowering/compress_weights.h"
#include "compiler/lowering/mark_bands.h"
#include "compiler/passes.h"
#include "support/text.h"

namespace forge::compiler {
namespace {

bool rewrite(Graph& graph, const Rewriter::Rule& rule) {
  const bool changed = Rewriter::apply(graph, rule);
  if (changed) simplify(graph);
  return changed;
}

// Each iteration walks the whole graph, so a long chain that yields one step at a time is cut
// short.
void repeat(const std::function<bool()>& iteration) {
  constexpr int kMaxIterations = 64;
  for (int done = 0; done < kMaxIterations && iteration(); ++done) {
  }
}

template <void (*kPass)(Graph&)>
void whole_graph(Graph& graph, const Options& /*options*/) {
  kPass(graph);
}

template <void (*kRule)(Rewriter&, const Node&)>
void each_node(Graph& graph, const Options& /*options*/) {
  rewrite(graph, kRule);
}

// For a rule that remembers the nodes before.
template <Rewriter::Rule (*kMakeRule)()>
void each_node_with(Graph& graph, const Options& /*options*/) {
  rewrite(graph, kMakeRule());
}

// For a rule that rounds differently.
template <void (*kRule)(Rewriter&, const Node&)>
void each_insensitive_node(Graph& graph, const Options& /*options*/) {
  mark_sensitive_values(graph);
  rewrite(graph, kRule);
}

void run_training_ops(Graph& graph, const Options& options) {
  settle_training_ops(graph, options.optimize);
}

void run_check(Graph& graph, const Options& /*options*/) {
  check(graph);
}

void run_warn(Graph& graph, const Options& /*options*/) {
  warn(graph);
}

// Each loop that is fused tells the shapes of the next one's input.
void run_recurrences(Graph& graph, const Options& /*options*/) {
  repeat([&] { return rewrite(graph, fuse_lists) || rewrite(graph, fuse_recurrence); });
}

void run_caches(Graph& graph, const Options& options) {
  if (!options.uses_older_kernels) grow_caches(graph);
}

void run_heads(Graph& graph, const Options& options) {
  if (!options.uses_older_kernels) rewrite(graph, group_heads);
}

void run_strides(Graph& graph, const Options& /*options*/) {
  repeat([&] { return rewrite(graph, stride_hoister()); });
}

void run_halves(Graph& graph, const Options& options) {
  if (options.precision != Precision::f16) return;
  compute_in_halves(graph, options.goal, names_of_usable(find_half_layers(graph)));
}

void run_pack(Graph& graph, const Options& options) {
  pack(graph, options);
  simplify(graph);
  check(graph);
}

void run_chains(Graph& graph, const Options& options) {
  if (options.goal == Goal::speed) chain_convolutions(graph);
}

void run_compress(Graph& graph, const Options& options) {
  if (options.weights != Weights::f32) compress_weights(graph, options.weights);
}

constexpr Pass kPipeline[] = {
    {"widen", whole_graph<widen>, false},
    {"simplify", whole_graph<simplify>, false},
    {"drop-unused-inputs", whole_graph<drop_unused_inputs>, false},
    {"training-ops", run_training_ops, false},
    {"check", run_check, false},
    {"sink-dequantize", each_node_with<dequantize_sinker>},
    {"fuse-qdq", each_node<fuse_qdq>},
    {"multiply-integers", each_node<multiply_integers>},
    {"expand-weights", whole_graph<expand_weights>},
    {"fuse-tables", each_node_with<table_fuser>},
    {"simplify-arithmetic", each_node_with<arithmetic_simplifier>},
    {"fuse-activations", each_insensitive_node<fuse_activation>},
    {"fuse-recurrences", run_recurrences},
    {"trace-shapes", each_node_with<shape_tracer>},
    {"expand-row-batch-norms", each_node<expand_row_batch_norm>},
    {"fuse-norms", each_node_with<norm_fuser>},
    {"drop-row-reshapes", each_node<drop_row_reshapes>},
    {"lower-einsums", each_node<lower_einsum>},
    {"sink-matmul-views", each_node<sink_matmul_view>},
    {"split-matmul-batches", each_node<split_matmul_batch>},
    {"grow-caches", run_caches},
    {"fuse-attention", each_node<fuse_attention>},
    {"group-heads", run_heads},
    {"lower-channels-first-biases", each_node<lower_channels_first_bias>},
    {"sink-transposes", whole_graph<sink_transposes>},
    {"fuse-channel-norms", each_node_with<norm_fuser>},  // which are now on the last axis
    {"fold-flattened-transposes", each_node<fold_flattened_transpose>},
    {"drop-unit-conv-axes", each_node<drop_unit_conv_axis>},
    {"fuse-dilations", each_node<fuse_dilation>},
    {"fuse-padding", each_node<fuse_padding>},
    {"fuse-epilogues", each_insensitive_node<fuse_epilogue>},
    {"hoist-strides", run_strides},
    {"transposes-to-reshapes", each_node<transpose_to_reshape>},
    {"warn", run_warn},
    // For pack, which comes after the elementwise ops can no longer be told apart.
    {"mark-sensitive-values", whole_graph<mark_sensitive_values>},
    {"fuse-elementwise", each_node<fuse_elementwise>},
    {"half-precision", run_halves},
    {"pack", run_pack},
    {"fit-sums", each_node<fit_scaled_sum>},
    {"split-qconv-transposes", each_node<split_qconv_transpose>},
    {"pack-integers", each_node<pack_integer_layer>},
    {"chain-convs", run_chains},
    {"fold-gates", whole_graph<fold_gates>},
    {"hoist", whole_graph<hoist>, false},
    {"share-half-weights", whole_graph<share_half_weights>},
    {"compress-weights", run_compress, false},
    {"mark-bands", mark_bands},
};

}  // namespace

std::span<const Pass> pipeline() {
  return kPipeline;
}

std::vector<std::string> pass_names() {
  std::vector<std::string> names;
  for (const Pass& pass : kPipeline) names.emplace_back(pass.name);
  return names;
}

const Pass& find_pass(std::string_view name) {
  for (const Pass& pass : kPipeline) {
    if (pass.name == name) return pass;
  }
  throw Error(Fault::usage, fmt::format("unknown pass '{}'", name),
              "the passes are " + join(pass_names(), ", "));
}

void lower_through(Graph& graph, const Options& options, const Pass& last) {
  for (const Pass& pass : kPipeline) {
    if (options.optimize || !pass.is_optimization) pass.run(graph, options);
    if (&pass == &last) return;
  }
}

void lower_after(Graph& graph, const Options& options, const Pass& done, const Pass& last) {
  for (const Pass& pass : std::span(&done + 1, &last + 1)) {
    if (options.optimize || !pass.is_optimization) pass.run(graph, options);
  }
}

const Pass& last_pass_before_quantizing() {
  return find_pass("transposes-to-reshapes");
}

void lower_quantized(Graph& graph, const Options& options, const Pass& last) {
  simplify(graph);
  lower_after(graph, options, last_pass_before_quantizing(), last);
}

void lower(Graph& graph, const Options& options) {
  lower_through(graph, options, pipeline().back());
}

}  // namespace forge::compiler
