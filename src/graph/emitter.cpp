#include "graph/emitter.h"

#include <array>

namespace forge {

std::vector<ValueId> Emitter::emit_node(std::string op, DType type, std::vector<ValueId> inputs,
                                        const std::vector<DType>& output_types, Params params) {
  Node node;
  node.op = std::move(op);
  node.type = type;
  node.inputs = std::move(inputs);
  node.params = std::move(params);
  for (const DType output_type : output_types) {
    node.outputs.push_back(graph_.add_value(output_type));
  }
  append(std::move(node));
  return nodes_.back().outputs;
}

ValueId Emitter::emit_as(DType output_type, std::string op, std::vector<ValueId> inputs,
                         Params params) {
  const DType type = dtype(inputs.at(0));
  return emit_node(std::move(op), type, std::move(inputs), {output_type}, std::move(params))[0];
}

ValueId Emitter::emit(std::string op, std::vector<ValueId> inputs, Params params) {
  const DType type = dtype(inputs.at(0));
  return emit_as(type, std::move(op), std::move(inputs), std::move(params));
}

void Emitter::append(Node node) {
  if (node.origin.name.empty()) node.origin = origin_;
  nodes_.push_back(std::move(node));
}

ValueId Emitter::emit_refused(std::vector<ValueId> inputs, Refusal refusal) {
  const ValueId output = emit_node("", DType::invalid, std::move(inputs), {DType::invalid})[0];
  nodes_.back().refusal = std::make_shared<const Refusal>(std::move(refusal));
  return output;
}

ValueId Emitter::filled(const Shape& shape, float value) {
  constexpr Dim kMostStored = 1 << 16;
  if (shape.count() <= kMostStored) {
    return constant(Array::of(DType::f32, shape, std::vector(shape.count(), value)));
  }
  const ValueId dims = ints({shape.begin(), shape.end()});
  return emit_node("Fill", DType::f32, {dims, scalar(DType::f32, value)}, {DType::f32})[0];
}

ValueId Emitter::cast(ValueId value, DType type) {
  return dtype(value) == type ? value : emit_as(type, cast_op(type), {value});
}

ValueId Emitter::reshape(ValueId value, const std::vector<int64_t>& dims) {
  return emit("Reshape", {value, ints(dims)});
}

ValueId Emitter::transpose(ValueId value, const std::vector<int64_t>& permutation) {
  return emit("Transpose", {value, ints(permutation)});
}

std::string_view type_tag(DType dtype) {
  static constexpr std::array<std::string_view, 17> kTags = {
      "invalid", "f32", "f64", "f16", "bf16",    "i8",  "i16",    "i32", "i64",
      "u8",      "u16", "u32", "u64", "boolean", "c64", "string", "list"};
  return kTags.at(static_cast<size_t>(dtype));
}

std::string cast_op(DType to) {
  return "CastTo_" + std::string(type_tag(to));
}

}  // namespace forge
