#include "import/selection.h"

namespace forge::importer {

TrainingOps parse_training_ops(std::string_view text) {
  if (text == "strip") return TrainingOps::strip;
  return text == "keep" ? TrainingOps::keep : TrainingOps::refuse;
}

}  // namespace forge::importer
