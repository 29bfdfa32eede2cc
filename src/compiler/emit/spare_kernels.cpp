#include "compiler/emit/spare_kernels.h"

#include <algorithm>
#include <set>

#include "compiler/emit/extra_ops.h"
#include "graph/kernel_registry.h"
#include "support/text.h"

namespace forge::compiler {
namespace {

bool is_kernel_of(Op op, const KernelUse& kernel) {
  return kernel.name.starts_with(std::string(name_of(op)) + '.');
}

bool has_kernel_of(const CompiledModel& model, Op op) {
  return std::ranges::any_of(model.kernels,
                             [&](const KernelUse& kernel) { return is_kernel_of(op, kernel); });
}

// What a decoder's graph would hold without that op.
std::vector<Op> older_forms(Op op) {
  using enum Op;
  if (op == GrowCache || op == AppendToCache) return {Concat, Transpose, EnsureShape};
  if (op == GroupedAttention) return {Attention, BroadcastTo, BroadcastArgs, ExpandDims, Gather};
  return {};
}

}  // namespace

std::vector<KernelUse> expanding_kernels(const Graph& graph, Weights weights) {
  std::set<const KernelEntry*> entries;
  for (const Block* outer : {&graph.prepare, &graph.main}) {
    for_each_block(*outer, [&](const Block& block) {
      for (const Node& node : block.nodes) {
        entries.insert(find_kernel(node.op, node.type));
        for (const Op op : older_forms(node.op)) entries.insert(find_kernel(op, DType::f32));
      }
    });
  }
  if (weights != Weights::f32) entries.insert(find_kernel(Op::ExpandHalves, DType::f16));
  if (is_integer(weights)) entries.insert(find_kernel(Op::ExpandBytes, DType::i8));
  entries.erase(nullptr);  // of a custom op
  std::vector<KernelUse> kernels;
  kernels.reserve(entries.size());
  for (const KernelEntry* entry : entries) {
    kernels.push_back({entry->name, entry->symbol, entry->source});
  }
  return kernels;
}

void add_compact_kernels(CompiledModel& model) {
  using enum Op;
  if (!has_kernel_of(model, ExpandHalves) && !has_kernel_of(model, ExpandBytes)) return;
  constexpr std::pair<Op, Op> kCompactForms[] = {
      {PackedMatMul, CompactMatMul}, {ActivatedMatMul, CompactMatMul},
      {PackedConv, CompactConv},     {WinogradConv, CompactConv},
      {Gather, CompactGather},       {Recurrence, CompactRecurrence}};
  std::vector<KernelUse> kernels = kernels_named(name_of(WidenWeights));
  for (const auto& [op, compact] : kCompactForms) {
    if (has_kernel_of(model, op)) append(kernels, kernels_named(name_of(compact)));
  }
  add_kernels(model, kernels);
}

bool has_older_form(const KernelUse& kernel) {
  using enum Op;
  constexpr Op kOps[] = {CompactMatMul,     CompactConv,   CompactGather,
                         CompactRecurrence, WidenWeights,  GroupedAttention,
                         GrowCache,         AppendToCache, RunUnplanned};
  return std::ranges::any_of(kOps, [&](Op op) { return is_kernel_of(op, kernel); });
}

}  // namespace forge::compiler
