#include "import/supported_ops.h"

#include "import/tensorflow/load.h"
#include "import/tensorflow/op_samples.h"

namespace forge::importer {

std::map<std::string_view, std::string_view> supported_ops() {
  return tensorflow::supported_ops();
}

std::vector<Graph> sample_graphs(std::string_view op, DType type) {
  return tensorflow::sample_graphs(op, type);
}

std::vector<std::string> parts_of(std::string_view op) {
  return tensorflow::parts_of(op);
}

}  // namespace forge::importer
