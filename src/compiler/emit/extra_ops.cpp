#include "compiler/emit/extra_ops.h"

#include "compiler/analysis/elementwise.h"
#include "compiler/emit/spare_kernels.h"
#include "compiler/lowering/row_rules.h"
#include "compiler/passes.h"
#include "graph/custom_op_registry.h"
#include "graph/kernel_registry.h"
#include "support/text.h"

namespace forge::compiler {

std::vector<KernelUse> kernels_named(std::string_view name) {
  std::vector<KernelUse> kernels;
  const std::optional<Op> op = find_op(name);
  const KernelEntry* usual = op ? find_kernel(*op, DType::f32) : nullptr;
  for (const KernelEntry& entry : all_kernels()) {
    const bool is_meant = usual != nullptr ? &entry == usual : entry.op == op;
    if (is_meant || name == entry.name || name == "all") {
      kernels.push_back({entry.name, entry.symbol, entry.source});
    }
  }
  for (const KernelEntry* entry : custom_kernels()) {
    if (name == entry->name || name == custom_op_of_kernel(entry->name) || name == "all") {
      kernels.push_back({entry->name, entry->symbol, entry->source});
    }
  }
  return kernels;
}

std::vector<KernelUse> possible_kernels(const Graph& graph) {
  std::vector<KernelUse> kernels;
  for (const Node& node : graph.main.nodes) {
    const KernelEntry* entry = find_kernel(node.op, node.type);
    if (entry == nullptr || !fits_signature(graph, node, entry->kernel->types)) return {};
    kernels.push_back({entry->name, entry->symbol, entry->source});
    if (has_window(row_rule_of(graph, node))) append(kernels, kernels_named(name_of(Op::Bands)));
    if (node.type != DType::f32) continue;
    std::vector<Op> forms = packed_forms(node);
    for (const Op op : rewrites_of(node.op)) forms.push_back(op);
    if (as_call(graph, node)) forms.push_back(Op::Formula);
    for (const Op op : forms) append(kernels, kernels_named(name_of(op)));
  }
  append(kernels, kernels_for_stored_programs(graph, Weights::f32));
  return kernels;
}

}  // namespace forge::compiler
