#include "compiler/fuse.h"

#include "compiler/passes.h"

namespace forge::compiler {
namespace {

bool rewrite(Graph& graph, const Rewriter::Rule& rule) {
  const bool changed = Rewriter::apply(graph, rule);
  if (changed) simplify(graph);
  return changed;
}

void rewrite(Graph& graph, void (*rule)(Rewriter&, const Node&, const Sensitivity&)) {
  const Sensitivity sensitivity(graph);
  rewrite(graph, [&](Rewriter& rewriter, const Node& node) { rule(rewriter, node, sensitivity); });
}

// Each round walks the whole graph, so a long chain that yields one step a round is cut short.
void repeat(const std::function<bool()>& round) {
  constexpr int kMostRounds = 64;
  for (int rounds = 0; rounds < kMostRounds && round(); ++rounds) {
  }
}

}  // namespace

void fuse(Graph& graph) {
  rewrite(graph, fuse_activation);
  // Each loop that is fused tells the shapes of the next one's input.
  repeat([&] { return rewrite(graph, fuse_lists) || rewrite(graph, fuse_recurrence); });
  const Rewriter::Rule rules[] = {shape_tracer(),     spell_out_batch_norm_of_rows,
                                  norm_fuser(),       drop_row_reshapes,
                                  lower_einsum,       delay_product_view,
                                  fuse_attention,     lower_channels_first_bias,
                                  transpose_sinker(), narrow_conv,
                                  fuse_dilation,      fuse_padding};
  for (const Rewriter::Rule& rule : rules) rewrite(graph, rule);
  rewrite(graph, fuse_epilogue);
  repeat([&] { return rewrite(graph, stride_hoister()); });
  rewrite(graph, view_idle_transpose);
}

void fuse_elementwise(Graph& graph) {
  rewrite(graph, fuse_formula);
}

}  // namespace forge::compiler
