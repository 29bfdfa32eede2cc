#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "import/selection.h"
#include "import/tflite/format/model.h"

namespace forge::tflite {

struct Port {
  std::string name;
  int32_t tensor;
  std::optional<Shape> shape = {};  // of an input
  bool is_chosen = false;           // the user named it
  std::optional<Array> value = {};  // of an input that --set fixes
};

// Where a selection cuts the model. Its own ports are in the subgraph's order, under their
// signature's keys.
struct Ports {
  std::string signature;
  size_t subgraph = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::map<std::string, std::string> input_names;  // see importer::LoadedGraph
  // By tensor: the signature's keys.
  std::map<int32_t, std::string> input_keys;
  std::map<int32_t, std::string> output_keys;
};

Ports find_ports(const Model& model, const importer::Selection& selection);

}  // namespace forge::tflite
