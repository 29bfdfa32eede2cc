#include "model/initial_state.h"

#include <algorithm>

#include "model/structure.h"

namespace forge::model {
namespace {

const TfTensor* constant_at(const Body& body, Edge edge) {
  return body.op(edge.node) == "Const" ? find_attr<TfTensor>(body[edge.node], "value") : nullptr;
}

// Of a Const, or of the Fill that TensorFlow writes for a large one.
std::optional<Array> value_at(const Body& body, Edge edge, RepeatAllowance& repeats) {
  if (const TfTensor* constant = constant_at(body, edge)) return to_array(*constant, repeats);
  if (body.op(edge.node) != "Fill") return std::nullopt;
  const TfTensor* dims = constant_at(body, body.input(edge.node, 0));
  const TfTensor* element = constant_at(body, body.input(edge.node, 1));
  if (dims == nullptr || element == nullptr || !is_index(to_dtype(dims->type))) return std::nullopt;
  TfTensor filled = *element;
  filled.dims = to_array(*dims, repeats).integers();
  filled.is_whole = false;
  return to_array(filled, repeats);
}

}  // namespace

std::optional<Array> initial_state(const Body& body, const Ports& ports, const TfNode& variable,
                                   RepeatAllowance& repeats) {
  const int self = body.find(variable.name).node;
  const int initializer = body.find(variable.name + "/Assign").node;
  const auto assigns = [&](int node) {
    return body.op(node).starts_with("Assign") && body.input(node, 0).node == self;
  };
  if (self == Edge::kNoNode || !assigns(initializer)) return std::nullopt;
  const Structure structure(body, ports.results(), ports.given());
  if (std::ranges::none_of(structure.needed(), assigns)) return std::nullopt;
  return value_at(body, body.input(initializer, 1), repeats);
}

}  // namespace forge::model
