#include "import/tensorflow/signature/initial_state.h"

#include "import/tensorflow/control_flow/structure.h"

namespace forge::tensorflow {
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

int assigned_by(const Body& body, int node) {
  return body.op(node).starts_with("Assign") ? body.input(node, 0).node : Edge::kNoNode;
}

}  // namespace

const std::set<int>& InitialState::assigned() {
  if (assigned_) return *assigned_;
  assigned_.emplace();
  const Structure structure(body_, ports_.results(), ports_.given());
  for (const int node : structure.needed()) assigned_->insert(assigned_by(body_, node));
  return *assigned_;
}

std::optional<Array> InitialState::of(const TfNode& variable) {
  const int self = body_.find(variable.name).node;
  const int initializer = body_.find(variable.name + "/Assign").node;
  if (self == Edge::kNoNode || assigned_by(body_, initializer) != self) return std::nullopt;
  if (!assigned().contains(self)) return std::nullopt;
  return value_at(body_, body_.input(initializer, 1), repeats_);
}

}  // namespace forge::tensorflow
