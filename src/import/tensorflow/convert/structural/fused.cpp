// Ops that TensorFlow's own optimisers write. Each is taken apart, and forge fuses it its own way.

#include <fmt/format.h>

#include "import/tensorflow/convert/importer.h"

namespace forge::tensorflow {
namespace {

// The node's attributes, under their names in the plain op.
TfNode as_plain(const TfOp& op, std::string plain,
                std::initializer_list<std::pair<const char*, const char*>> renamed = {}) {
  if (plain.starts_with('_')) op.refuse(fmt::format("{} cannot be part of a fused op", plain));
  TfNode node = op.node();
  node.op = std::move(plain);
  for (const auto& [from, to] : renamed) {
    if (op.has(from)) node.attrs[to] = op.node().attrs.at(from);
  }
  return node;
}

ValueId pad_and_convolve(Importer& importer, TfOp& op, ValueId x, ValueId paddings,
                         ValueId filter) {
  x = importer.import_part(op, as_plain(op, "MirrorPad"), {x, paddings});
  return importer.import_part(op, as_plain(op, "Conv2D"), {x, filter});
}

void import_pad_conv(Importer& importer, TfOp& op) {
  op.set_output(pad_and_convolve(importer, op, op.input(0), op.input(1), op.input(2)));
}

void import_resize_pad_conv(Importer& importer, TfOp& op) {
  const TfNode resize = as_plain(op, "ResizeBilinear", {{"resize_align_corners", "align_corners"}});
  ValueId x = importer.import_part(op, resize, {op.input(0), op.input(1)});
  if (!importer.is_unsupported(x)) x = op.cast(x, op.type_attr("T", DType::f32));
  op.set_output(pad_and_convolve(importer, op, x, op.input(2), op.input(3)));
}

// `fused_ops` lists what follows the product, and each takes its operands from the further inputs.
void import_fused_product(Importer& importer, TfOp& op) {
  const std::string product = op.node().op.substr(std::string_view("_Fused").size());
  ValueId x = importer.import_part(op, as_plain(op, product), {op.input(0), op.input(1)});
  size_t next = 2;
  for (const std::string& step : op.texts("fused_ops")) {
    TfNode node = as_plain(op, step, {{"leakyrelu_alpha", "alpha"}});
    node.attrs["is_training"].value = false;
    const size_t operands = step == "FusedBatchNorm"             ? 4
                            : step == "BiasAdd" || step == "Add" ? 1
                                                                 : 0;
    if (next + operands > op.inputs().size()) op.refuse(fmt::format("{} lacks its inputs", step));
    std::vector<ValueId> inputs = {x};
    for (size_t i = 0; i < operands; ++i) inputs.push_back(op.input(next++));
    x = importer.import_part(op, node, std::move(inputs));
  }
  op.set_output(x);
}

void import_unary_chain(Importer& importer, TfOp& op) {
  ValueId x = op.input(0);
  for (const std::string& step : op.texts("op_names")) {
    x = importer.import_part(op, as_plain(op, step), {x});
  }
  op.set_output(x);
}

constexpr StructuralRule kFusedRules[] = {
    {"FusedPadConv2D", 3, import_pad_conv},
    {"FusedResizeAndPadConv2D", 4, import_resize_pad_conv},
    {"_FusedConv2D", 2, import_fused_product},
    {"_FusedDepthwiseConv2dNative", 2, import_fused_product},
    {"_FusedMatMul", 2, import_fused_product},
    {"_UnaryOpsComposition", 1, import_unary_chain},
};

}  // namespace

std::span<const StructuralRule> fused_rules() {
  return kFusedRules;
}

}  // namespace forge::tensorflow
