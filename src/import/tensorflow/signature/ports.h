#pragma once

#include <map>
#include <set>

#include "import/selection.h"
#include "import/tensorflow/format/body.h"

namespace forge::tensorflow {

struct InputPort {
  std::string name;
  Edge edge;
  DType dtype = DType::invalid;  // still invalid if the tensor's own node does not say
  std::optional<Shape> shape;
  const importer::InputChoice* choice = nullptr;  // null for one that forge added
};

struct OutputPort {
  std::string name;
  Edge edge;
};

struct FixedPort {
  InputPort port;
  std::string value;
};

// Where the graph is cut.
struct Ports {
  std::vector<InputPort> inputs;
  std::vector<OutputPort> outputs;
  std::vector<FixedPort> fixed;
  std::string signature;
  std::map<std::string, std::string> input_names;  // see LoadedGraph

  std::set<Edge> given() const;  // the inputs, fixed or not
  std::vector<Edge> results() const;
};

// Looks up the names that the user gave, and works out the rest. The body is inline_calls()'s.
Ports find_ports(const TfGraph& graph, const Body& body, const importer::Selection& selection,
                 const std::string& signature);

}  // namespace forge::tensorflow
