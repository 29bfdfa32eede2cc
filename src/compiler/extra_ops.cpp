#include "compiler/extra_ops.h"

#include <set>
#include <sstream>

#include "compiler/catalogue.h"

namespace forge::compiler {
namespace {

// The ops that become other kernels than the one of their name, or more. Formula is what a chain
// of elementwise ops is fused into.
const std::map<std::string, std::string>& lowerings() {
  static const std::map<std::string, std::string> table = {
      {"AddN", "Add Formula"},
      {"AddV2", "Add Formula"},
      {"AvgPool3D", "AvgPool"},
      {"BatchMatMul", "BatchedMatMul PackedMatMul ActivatedMatMul Attention Transpose"},
      {"BatchMatMulV2", "BatchedMatMul PackedMatMul ActivatedMatMul Attention Transpose"},
      {"BiasAdd", "Add Formula"},
      {"Cast",
       "CastTo_f32.u8 CastTo_f32.i32 CastTo_f32.i64 CastTo_f32.boolean CastTo_i32 "
       "CastTo_i32.i64 CastTo_i64.i32"},
      {"ConcatV2", "Concat"},
      {"Conv2D", "PackedConv WinogradConv NarrowConv"},
      {"Conv2DBackpropInput", "PackedMatMul SumPatches"},
      {"Conv3D", "PackedConv NarrowConv"},
      {"DepthwiseConv2dNative", "PackedDepthwiseConv SlidingConv PackedConv ConvChain"},
      {"Einsum",
       "PackedMatMul ActivatedMatMul BatchedMatMul Attention Transpose MergeAxes "
       "SplitProduct Reshape"},
      {"FusedBatchNorm", "Mul Add Formula"},
      {"FusedBatchNormV3", "Mul Add Formula"},
      {"GatherV2", "Gather"},
      {"Greater", "Less Formula"},
      {"GreaterEqual", "LessEqual Formula"},
      {"If", "Case CastTo_i32.boolean"},
      {"MatMul", "PackedMatMul ActivatedMatMul BatchedMatMul"},
      {"MaxPool3D", "MaxPool"},
      {"Mean", "Mean LayerNorm"},
      {"Mul", "Mul Formula"},
      {"NonMaxSuppressionV3", "NonMaxSuppression"},
      {"NonMaxSuppressionV5", "NonMaxSuppression SoftNonMaxSuppression"},
      {"PadV2", "Pad"},
      {"RealDiv", "RealDiv Formula"},
      {"ResourceGather", "Gather"},
      {"Sigmoid", "Sigmoid Swish Formula"},
      {"Square", "Mul Formula"},
      {"Sub", "Sub Formula"},
      {"Tanh", "Tanh Formula"},
      {"TopKV2", "TopK"},
  };
  return table;
}

// An op with no float32 form stands for all of its kernels.
void add_named(const std::string& name, std::vector<KernelUse>& kernels) {
  const CatalogueEntry* usual = find_kernel(name, DType::f32);
  for (const CatalogueEntry& entry : catalogue()) {
    const bool is_meant = usual != nullptr ? &entry == usual : entry.op == name;
    if (is_meant || name == entry.name || name == "all") {
      kernels.push_back({entry.name, entry.symbol, entry.source});
    }
  }
}

}  // namespace

std::vector<KernelUse> kernels_for_op(const std::string& name) {
  std::vector<KernelUse> kernels;
  std::istringstream names(lowerings().contains(name) ? lowerings().at(name) : name);
  for (std::string each; names >> each;) add_named(each, kernels);
  return kernels;
}

std::vector<std::string> extra_op_names() {
  std::set<std::string> names;
  for (const auto& [op, kernels] : lowerings()) names.insert(op);
  for (const CatalogueEntry& entry : catalogue()) names.emplace(entry.op);
  return {names.begin(), names.end()};
}

}  // namespace forge::compiler
