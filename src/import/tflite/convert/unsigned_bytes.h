#pragma once

#include <map>

#include "graph/builder.h"
#include "import/tflite/format/model.h"

// Kernels take int8, so an op on quantized uint8 tensors is imported as the same op on int8 ones,
// whose integers and zero points are 128 lower.
namespace forge::tflite {

// False for an op that has no such tensors, or whose result depends on the integers themselves.
bool takes_signed_bytes(const Operator& op, const Subgraph& subgraph);

// Converts the operands of those ops. It remembers what each uint8 value was made from, so between
// two of them the conversion is left unused.
class SignedBytes {
 public:
  // Both leave other types as they are.
  ValueId to_signed(GraphBuilder& out, ValueId value);
  ValueId to_unsigned(GraphBuilder& out, ValueId value);

 private:
  std::map<ValueId, ValueId> signed_forms_;
};

}  // namespace forge::tflite
