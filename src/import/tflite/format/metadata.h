#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/model_metadata.h"
#include "import/tflite/format/model.h"

namespace forge::tflite {

struct TensorMetadata {
  std::optional<Normalization> normalization;
  std::vector<std::string> labels;
};

// By tensor: what the TFLITE_METADATA flatbuffer says of a subgraph's inputs and outputs, with the
// labels from the zip archive at the file's end. Throws the reason if either is damaged.
std::map<int32_t, TensorMetadata> read_metadata(const Model& model, size_t subgraph,
                                                std::string_view file, Allowance& allowance);

}  // namespace forge::tflite
