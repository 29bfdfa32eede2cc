#include "import/tensorflow/format/body.h"

#include <fmt/format.h>

#include <charconv>

#include "import/tensorflow/format/output_names.h"
#include "support/error.h"

namespace forge::tensorflow {

Body::Body(const std::vector<TfNode>& nodes) : nodes_(nodes), inputs_(nodes.size()) {
  for (int node = 0; node < size(); ++node) {
    if (!by_name_.try_emplace(nodes[node].name, node).second) {
      throw Error(Fault::model, fmt::format("two nodes are named '{}'", nodes[node].name),
                  "TensorFlow refuses such a graph too; export the model again");
    }
  }
  for (int node = 0; node < size(); ++node) {
    for (const std::string& input : nodes[node].inputs) inputs_[node].push_back(find(input));
  }
}

std::string_view Body::op(int node) const {
  if (node == Edge::kNoNode) return {};
  const std::string_view op = nodes_[node].op;
  return op.starts_with("Ref") ? op.substr(3) : op;
}

Edge Body::find(std::string_view tensor) const {
  const auto node_named = [&](std::string_view name) {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : Edge::kNoNode;
  };
  if (tensor.starts_with('^')) return {node_named(tensor.substr(1)), Edge::kControl};
  const size_t last_colon = tensor.rfind(':');
  if (last_colon == std::string_view::npos || by_name_.contains(tensor)) {
    return {node_named(tensor), 0};
  }

  uint16_t port = 0;
  const char* end = tensor.data() + tensor.size();
  const auto number = std::from_chars(tensor.data() + last_colon + 1, end, port);
  if (number.ec != std::errc() || number.ptr != end) return {};
  tensor = tensor.substr(0, last_colon);
  if (by_name_.contains(tensor)) return {node_named(tensor), port};

  const size_t colon = tensor.rfind(':');
  const int node = node_named(tensor.substr(0, colon));
  if (node == Edge::kNoNode) return {};
  return {node, first_port_of(nodes_[node], tensor.substr(colon + 1)) + port};
}

std::string Body::name(Edge edge) const {
  const std::string& node = nodes_[edge.node].name;
  return edge.port == 0 ? node : fmt::format("{}:{}", node, edge.port);
}

}  // namespace forge::tensorflow
