#include "import/tensorflow/signature/signatures.h"

namespace forge::tensorflow {

std::string choose_signature(const TfGraph& graph, const importer::Selection& selection) {
  std::vector<std::string> keys;
  std::vector<std::string> usable;
  for (const auto& [key, signature] : graph.signatures) {
    keys.push_back(key);
    if (!signature.outputs.empty()) usable.push_back(key);
  }
  return importer::choose_signature(selection, keys, usable);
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
