#include "import/tensorflow/signature/signatures.h"

#include <fmt/format.h>

#include "support/error.h"
#include "support/suggest.h"
#include "support/text.h"

namespace forge::tensorflow {

std::string choose_signature(const TfGraph& graph, const importer::Selection& selection) {
  std::vector<std::string> keys;
  std::vector<std::string> usable;
  for (const auto& [key, signature] : graph.signatures) {
    keys.push_back(key);
    if (!signature.outputs.empty()) usable.push_back(key);
  }
  const std::string way_out = usable.size() == 1 ? "pass --signature " + usable[0]
                              : usable.empty()
                                  ? "name a tensor with --output"
                                  : "pass --signature with one of " + join(usable, ", ");
  std::string key = selection.signature;
  if (key.empty()) {
    const std::vector<std::string>& candidates = usable.empty() ? keys : usable;
    const bool may_take_first =
        candidates.size() == 1 || (!candidates.empty() && selection.any_signature_will_do);
    key = may_take_first && !contains(candidates, "serving_default") ? candidates[0]
                                                                     : "serving_default";
  }
  if (contains(keys, key)) {
    if (contains(usable, key) || !selection.outputs.empty()) return key;
    throw Error(Fault::model, fmt::format("signature '{}' has no outputs", key), way_out);
  }
  if (!selection.signature.empty()) {
    throw Error(Fault::usage, fmt::format("there is no signature '{}'", key),
                keys.empty()
                    ? "the model has no signatures; name tensors with --output"
                    : fmt::format("it has {}. {}", join(keys, ", "), did_you_mean(key, keys)));
  }
  if (!keys.empty() && selection.outputs.empty()) {
    throw Error(Fault::usage, "the model has several signatures", way_out);
  }
  return {};
}

std::vector<Edge> tensors_in_reach(const TfGraph& graph, const Body& body, const std::string& key) {
  std::vector<Edge> tensors;
  for (const auto& [name, signature] : graph.signatures) {
    if (!key.empty() && name != key) continue;
    for (const TfSignatureTensor& output : signature.outputs) {
      tensors.push_back(body.find(output.tensor));
    }
  }
  if (!tensors.empty()) return tensors;
  for (int node = 0; node < body.size(); ++node) tensors.push_back({node, 0});
  return tensors;
}

}  // namespace forge::tensorflow
