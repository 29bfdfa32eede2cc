#include "import/tensorflow/checkpoint/saved_variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "support/error.h"

namespace forge::tensorflow {
namespace {

// TF2 restores in one function, or in one for each shard inside it.
constexpr int kMaxRestoreDepth = 2;
constexpr int kMaxAliasHops = 16;

Edge behind_identities(const Body& body, Edge edge) {
  for (int hops = 0; hops < kMaxAliasHops && body.op(edge.node) == "Identity"; ++hops) {
    edge = body.input(edge.node, 0);
  }
  return edge;
}

// Element `index` of a constant of strings, or empty.
std::string string_at(const Body& body, Edge constant, size_t index) {
  if (constant.node == Edge::kNoNode) return {};
  const auto* tensor = find_attr<TfTensor>(body[constant.node], "value");
  if (tensor == nullptr || tensor->strings.empty()) return {};
  return tensor->strings[std::min(index, tensor->strings.size() - 1)];
}

// "10 4 0,5:-" is rows 0 to 4 and every column of a 10 by 4 tensor.
Box parse_box(const std::string& shape_and_slice) {
  Box box;
  std::istringstream ranges(shape_and_slice.substr(shape_and_slice.rfind(' ') + 1));
  for (std::string range; std::getline(ranges, range, ':');) {
    Extent& extent = box.emplace_back();
    char comma = 0;
    if (range != "-") std::istringstream(range) >> extent.start >> comma >> extent.length;
  }
  return box;
}

}  // namespace

SavedVariables::SavedVariables(const fs::path& checkpoint, const TfGraph& graph, const Body& body)
    : checkpoint_(checkpoint) {
  const auto restores = [&](const TfNode& node) {
    return node.op.starts_with("Restore") || restorers_.contains(called_function(graph, node));
  };
  for (int depth = 0; depth < kMaxRestoreDepth; ++depth) {
    for (const auto& [name, function] : graph.functions) {
      if (std::ranges::any_of(function.nodes, restores)) restorers_.insert(&function);
    }
  }
  trace(graph, body, {}, 0);
}

void SavedVariables::trace(const TfGraph& graph, const Body& body,
                           const std::vector<const TfNode*>& arguments, int depth) {
  const auto variable_at = [&](Edge edge) -> const TfNode* {
    const int node = behind_identities(body, edge).node;
    if (body.op(node) == "_Arg") {
      return static_cast<size_t>(node) < arguments.size() ? arguments[node] : nullptr;
    }
    return body.op(node).starts_with("Var") ? &body[node] : nullptr;
  };

  for (int node = 0; node < body.size(); ++node) {
    if (const TfFunction* function = called_function(graph, body[node])) {
      if (depth == kMaxRestoreDepth || !restorers_.contains(function)) continue;
      std::vector<const TfNode*> passed;
      for (const Edge input : body.inputs(node)) passed.push_back(variable_at(input));
      trace(graph, Body(function->nodes), passed, depth + 1);
    }
    if (body.op(node) != "Assign" && body.op(node) != "AssignVariableOp") continue;
    const TfNode* variable = variable_at(body.input(node, 0));
    const Edge value = behind_identities(body, body.input(node, 1));
    if (variable == nullptr || !body.op(value.node).starts_with("Restore")) continue;
    Place place{string_at(body, body.input(value.node, 1), value.port),
                parse_box(string_at(body, body.input(value.node, 2), value.port))};
    if (checkpoint_.contains(place.key)) places_.try_emplace(variable, std::move(place));
  }
}

SavedVariables::Place SavedVariables::place_of(const TfNode& variable) const {
  const auto traced = places_.find(&variable);
  return traced != places_.end() ? traced->second : Place{variable.name, {}};
}

bool SavedVariables::contains(const TfNode& variable) const {
  const std::string key = place_of(variable).key;
  return !key.empty() && checkpoint_.contains(key);
}

Array SavedVariables::read(const TfNode& variable) const {
  if (!contains(variable)) {
    throw Error(Fault::model, fmt::format("{} has no value for a variable", prefix().string()),
                "pass --checkpoint the one that was saved from this graph");
  }

  const Place place = place_of(variable);
  Array value = checkpoint_.read(place.key, place.box);
  const auto* type = find_attr<TfType>(variable, "dtype");
  const auto* declared = find_attr<TfShape>(variable, "shape");
  const std::optional<Shape> shape = declared != nullptr ? to_shape(*declared) : std::nullopt;
  // Old graphs write [] for any shape.
  if ((type != nullptr && to_dtype(*type) != value.dtype()) ||
      (shape && shape->rank > 0 && !may_equal(*shape, value.shape()))) {
    throw Error(Fault::model,
                fmt::format("{} has {} {} for a variable of {} {}", prefix().string(),
                            rt::dtype_name(value.dtype()), to_string(value.shape()),
                            type != nullptr ? type_name(*type) : "shape", to_string(shape)),
                "pass --checkpoint the one that was saved from this graph");
  }
  return value;
}

}  // namespace forge::tensorflow
