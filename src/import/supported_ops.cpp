#include "import/supported_ops.h"

#include "import/tensorflow/load.h"
#include "import/tensorflow/op_samples.h"
#include "import/tflite/load.h"
#include "import/tflite/op_parts.h"

namespace forge::importer {

std::map<std::string_view, std::string_view> supported_ops(Format format) {
  return format == Format::tflite ? tflite::supported_ops() : tensorflow::supported_ops();
}

std::vector<Graph> sample_graphs(std::string_view op, DType type) {
  return tensorflow::sample_graphs(op, type);
}

std::vector<std::string> parts_of(std::string_view op) {
  std::vector<std::string> parts = tensorflow::parts_of(op);
  return parts.empty() ? tflite::parts_of(op) : parts;
}

}  // namespace forge::importer
