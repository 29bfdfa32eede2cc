#include "import/tflite/op_parts.h"

#include <map>

#include "import/tflite/convert/converters.h"
#include "runtime/op_traits.h"

namespace forge::tflite {

std::vector<std::string> parts_of(std::string_view op) {
  // Those that are more than their converter's target. A layer takes in its fused activation.
  static const std::map<std::string_view, std::vector<std::string>> by_op = {
      {"ADD", {"Add", "Relu", "Relu6", "ClipByValue"}},
      {"ADD_N", {"Add"}},
      {"ASSIGN_VARIABLE", {"AssignVariable"}},
      {"AVERAGE_POOL_2D", {"AvgPool", "Relu", "Relu6", "ClipByValue"}},
      {"BATCH_MATMUL", {"BatchMatMulV2"}},
      {"CAST", {"Cast"}},
      {"CONV_2D", {"Conv2D"}},
      {"CONV_3D", {"Conv3D"}},
      {"CONV_3D_TRANSPOSE", {"Conv3DBackpropInputV2"}},
      {"DEPTHWISE_CONV_2D", {"DepthwiseConv2dNative"}},
      {"DIV", {"RealDiv", "Relu", "Relu6", "ClipByValue"}},
      {"DYNAMIC_UPDATE_SLICE", {"StridedSliceUpdate", "Add.i32", "Maximum.i32", "Minimum.i32"}},
      {"FLOOR_DIV", {"RealDiv.f64", "Floor.f64", "CastTo_f64.f32", "CastTo_f32.f64"}},
      {"FULLY_CONNECTED", {"MatMul", "Reshape"}},
      {"GELU", {"Gelu", "GeluTanh"}},
      {"L2_NORMALIZATION", {"Mul", "Sum", "Sqrt", "Maximum", "RealDiv"}},
      {"L2_POOL_2D", {"Mul", "AvgPool", "Sqrt", "Relu", "Relu6", "ClipByValue"}},
      {"MAX_POOL_2D", {"MaxPool", "Relu", "Relu6", "ClipByValue"}},
      {"MUL", {"Mul", "Relu", "Relu6", "ClipByValue"}},
      {"NOT_EQUAL", {"Equal", "LogicalNot"}},
      {"PRELU", {"Relu", "Minimum", "Mul", "Add"}},
      {"READ_VARIABLE", {"ReadVariable"}},
      {"REDUCE_ALL", {"All"}},
      {"REDUCE_ANY", {"Any"}},
      {"RESIZE_BILINEAR", {"ResizeBilinear"}},
      {"RFFT2D", {"RFFT", "Pad"}},
      {"SCATTER_ND", {"ScatterNd"}},
      {"SOFTMAX", {"Softmax", "Mul"}},
      {"SQUARE", {"Mul"}},
      {"SQUEEZE", {"Squeeze"}},
      {"SUB", {"Sub", "Relu", "Relu6", "ClipByValue"}},
      {"TRANSPOSE_CONV", {"Conv2DBackpropInput"}},
  };
  if (by_op.contains(op)) return by_op.at(op);
  const Converter* converter = find_converter(op);
  if (converter == nullptr || converter->target == Op::unsupported ||
      has_trait(converter->target, rt::kSampler))
    return {};
  return {std::string(name_of(converter->target))};
}

}  // namespace forge::tflite
