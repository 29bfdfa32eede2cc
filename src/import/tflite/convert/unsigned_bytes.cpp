#include "import/tflite/convert/unsigned_bytes.h"

#include "graph/quantized/tables.h"

namespace forge::tflite {

bool takes_signed_bytes(const Operator& op, const Subgraph& subgraph) {
  for (const char* name : {"CAST", "MATRIX_DIAG", "RESIZE_BILINEAR", "SCATTER_ND", "WHERE"}) {
    if (op.name == name) return false;
  }
  bool has_unsigned = false;
  for (const std::vector<int32_t>* indices : {&op.inputs, &op.outputs}) {
    for (const int32_t index : *indices) {
      if (index == kAbsent || subgraph.tensors[index].dtype != DType::u8) continue;
      if (!subgraph.tensors[index].quantization) return false;
      has_unsigned = true;
    }
  }
  return has_unsigned && !op.is_custom;
}

ValueId SignedBytes::to_signed(GraphBuilder& out, ValueId value) {
  if (out.dtype(value) != DType::u8) return value;
  if (!signed_forms_.contains(value)) signed_forms_[value] = emit_sign_flip(out, value);
  const ValueId result = signed_forms_.at(value);
  out.graph()[result].quantization = with_sign_flipped(out.graph()[value]);
  return result;
}

ValueId SignedBytes::to_unsigned(GraphBuilder& out, ValueId value) {
  if (out.dtype(value) != DType::i8) return value;
  const ValueId result = emit_sign_flip(out, value);
  signed_forms_[result] = value;
  return result;
}

}  // namespace forge::tflite
