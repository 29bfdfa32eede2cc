#include "import/tflite/convert/lite_op.h"

#include <fmt/format.h>

#include "graph/sizes.h"
#include "support/error.h"

namespace forge::tflite {

ValueId LiteOp::input(size_t i) const {
  if (!has_input(i)) refuse(fmt::format("input {} is missing", i));
  return *inputs_[i];
}

std::vector<ValueId> LiteOp::inputs() const {
  std::vector<ValueId> values = {input(0)};
  for (size_t i = 1; i < inputs_.size(); ++i) values.push_back(input(i));
  return values;
}

int LiteOp::input_rank(size_t i) const {
  if (const std::optional<Shape>& inferred = shape(input(i))) return inferred->rank;
  if (const std::optional<Shape>& declared = input_tensor(i).shape) return declared->rank;
  refuse(fmt::format("the rank of input {} is not known at build time", i),
         "give the model's inputs their shapes with --input NAME=SHAPE");
}

Shape LiteOp::input_shape(size_t i, int rank) const {
  const Shape known = shape(input(i)).value_or(free_shape(rank));
  if (known.rank != rank) {
    refuse(fmt::format("input {} must have {} dimensions, but is {}", i, rank, to_string(known)));
  }
  return known;
}

const Array& LiteOp::constant_input(size_t i) const {
  const std::optional<Array>& constant = values_[input(i)].constant;
  if (!constant) refuse(fmt::format("input {} must be a constant", i));
  return *constant;
}

const Tensor& LiteOp::tensor_at(const std::vector<int32_t>& indices, size_t i,
                                std::string_view kind) const {
  if (i >= indices.size() || indices[i] == kAbsent)
    refuse(fmt::format("{} {} is missing", kind, i));
  return subgraph_.tensors[indices[i]];
}

const Tensor& LiteOp::input_tensor(size_t i) const {
  return tensor_at(source_.inputs, i, "input");
}

const Tensor& LiteOp::output_tensor(size_t i) const {
  return tensor_at(source_.outputs, i, "output");
}

const Tensor& LiteOp::intermediate(size_t i) const {
  return tensor_at(source_.intermediates, i, "intermediate");
}

void LiteOp::lower_for(DType type, std::vector<ValueId> inputs, Params params) {
  std::vector<DType> types = {output_type(0)};
  for (size_t i = 1; i < output_count(); ++i) types.push_back(output_type(i));
  outputs_ = emit_node(target_, type, std::move(inputs), types, std::move(params));
}

void LiteOp::assign(size_t i, ValueId value) {
  if (dtype(value) != dtype(input(i)))
    refuse(fmt::format("its state, input {}, has the wrong type", i));
  assignments_[source_.inputs[i]] = value;
}

void LiteOp::refuse(std::string message, std::string hint) const {
  throw Error(Fault::model, std::move(message), std::move(hint));
}

}  // namespace forge::tflite
