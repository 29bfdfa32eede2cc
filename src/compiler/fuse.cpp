#include "compiler/fuse.h"

#include "compiler/passes.h"

namespace forge::compiler {

void fuse(Graph& graph) {
  const Rewriter::Rule rules[] = {fuse_activation,    lower_einsum, lower_channels_first_bias,
                                  transpose_sinker(), narrow_conv,  fuse_dilation,
                                  fuse_padding,       fuse_epilogue};
  for (const Rewriter::Rule& rule : rules) {
    if (Rewriter::apply(graph, rule)) simplify(graph);
  }
}

}  // namespace forge::compiler
