#include "compiler/compile.h"

#include "compiler/passes.h"

namespace forge::compiler {

void lower(Graph& graph, const Options& options) {
  widen(graph);
  simplify(graph);
  drop_unused_inputs(graph);
  check(graph);
  if (options.optimize) {
    fuse(graph);
    warn(graph);
    pack(graph, options.goal);
    simplify(graph);
    check(graph);
    chain_convolutions(graph);
    fold_gates(graph);
  }
  hoist(graph);
}

CompiledModel compile(Graph graph, const Options& options) {
  lower(graph, options);
  return emit(graph);
}

}  // namespace forge::compiler
