#include "compiler/extra_ops.h"

#include <sstream>

#include "compiler/catalogue.h"
#include "compiler/elementwise.h"
#include "runtime/kernels/product_params.h"
#include "support/text.h"

namespace forge::compiler {
namespace {

// What rewriting, fusing and packing may make of a node, besides a Formula.
std::string rewrites_of(const Node& node) {
  static const std::map<std::string_view, std::string> by_op = {
      {"BiasAddChannelsFirst", "Add Formula Transpose"},
      {"Conv", "PackedConv WinogradConv NarrowConv"},
      {"ConvTranspose", "PackedMatMul SumPatches"},
      {"Einsum",
       "PackedMatMul ActivatedMatMul BatchedMatMul Attention Transpose MergeAxes SplitProduct "
       "Reshape"},
      {"Exp", "Expm1"},
      {"Log", "Log1p LogSoftmax"},
      {"MatMul", "PackedMatMul ActivatedMatMul BatchedMatMul Transpose"},
      {"MaxPoolV2", "MaxPool"},
      {"Mean", "LayerNorm"},
      {"Pow", "Mul Formula RealDiv Rsqrt Sqrt"},
      {"RealDiv", "Mul"},
      {"Sigmoid", "Swish"},
      {"SoftNonMaxSuppression", "NonMaxSuppression"},
      {"Sub", "Add"},
      {"Transpose", "Reshape"},
  };
  const auto found = by_op.find(node.op);
  if (found == by_op.end() || node.type != DType::f32) return {};
  if (node.op == "Conv" && node.params.as<rt::ConvParams>().depthwise != 0) {
    return "PackedDepthwiseConv SlidingConv PackedConv ConvChain";
  }
  const bool is_batched = node.op == "MatMul" && node.params.as<rt::MatMulParams>().batched != 0;
  return found->second + (is_batched ? " Attention" : "");
}

}  // namespace

std::vector<KernelUse> kernels_named(std::string_view name) {
  std::vector<KernelUse> kernels;
  const CatalogueEntry* usual = find_kernel(name, DType::f32);
  for (const CatalogueEntry& entry : catalogue()) {
    const bool is_meant = usual != nullptr ? &entry == usual : entry.op == name;
    if (is_meant || name == entry.name || name == "all") {
      kernels.push_back({entry.name, entry.symbol, entry.source});
    }
  }
  return kernels;
}

std::vector<KernelUse> possible_kernels(const Graph& graph) {
  std::vector<KernelUse> kernels;
  for (const Node& node : graph.main.nodes) {
    const CatalogueEntry* entry = find_kernel(node.op, node.type);
    if (entry == nullptr || !fits_signature(graph, node, *entry->kernel)) return {};
    kernels.push_back({entry->name, entry->symbol, entry->source});
    if (as_call(graph, node)) append(kernels, kernels_named("Formula"));
    std::istringstream names(rewrites_of(node));
    for (std::string name; names >> name;) append(kernels, kernels_named(name));
  }
  return kernels;
}

}  // namespace forge::compiler
