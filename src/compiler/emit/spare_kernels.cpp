#include "compiler/emit/spare_kernels.h"

#include <algorithm>
#include <set>

#include "compiler/emit/extra_ops.h"
#include "compiler/passes.h"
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

// What a Program that an earlier release stored may hold in place of this node.
std::vector<const KernelEntry*> older_forms(const Node& node) {
  using enum Op;
  const auto of_floats = [](std::initializer_list<Op> ops) {
    std::vector<const KernelEntry*> entries;
    for (const Op op : ops) entries.push_back(find_kernel(op, DType::f32));
    return entries;
  };
  const Op op = node.op;
  if (op == GrowCache || op == AppendToCache) return of_floats({Concat, Transpose, EnsureShape});
  if (op == GroupedAttention) {
    return of_floats({Attention, BroadcastTo, BroadcastArgs, ExpandDims, Gather});
  }
  if (op == GroupedConv) return of_floats({PackedConv, older_conv_kernel(node)});
  if (op == MatMul && node.type == DType::f32) {
    return of_floats({PackPanels, PackedMatMul, ActivatedMatMul, BatchedMatMul, Transpose});
  }
  if ((op == Maximum || op == Minimum) && node.type == DType::u8) {
    return {find_kernel(CastTo_i32, DType::u8), find_kernel(op, DType::i32),
            find_kernel(CastTo_u8, DType::i32)};
  }
  if (op == TableLookup && node.type != DType::string) return {find_kernel(TableFind, DType::i64)};
  return {};
}

}  // namespace

std::vector<KernelUse> kernels_for_stored_programs(const Graph& graph, Weights weights) {
  std::set<const KernelEntry*> entries;
  for (const Block* outer : {&graph.prepare, &graph.main}) {
    for_each_block(*outer, [&](const Block& block) {
      for (const Node& node : block.nodes) {
        entries.insert(find_kernel(node.op, node.type));
        for (const KernelEntry* older : older_forms(node)) entries.insert(older);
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
  constexpr Op kOps[] = {CompactMatMul, CompactConv,      CompactGather, CompactRecurrence,
                         WidenWeights,  GroupedAttention, GrowCache,     AppendToCache,
                         RunUnplanned,  GroupedConv,      MatMul};
  return std::ranges::any_of(kOps, [&](Op op) { return is_kernel_of(op, kernel); });
}

}  // namespace forge::compiler
