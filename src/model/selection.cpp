#include "model/selection.h"

namespace forge::model {

TrainingOps parse_training_ops(std::string_view text) {
  if (text == "strip") return TrainingOps::strip;
  return text == "keep" ? TrainingOps::keep : TrainingOps::refuse;
}

}  // namespace forge::model
