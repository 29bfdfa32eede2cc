#include "import/tflite/ports.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "graph/tensor_name.h"
#include "import/ports.h"
#include "support/error.h"
#include "support/suggest.h"
#include "support/text.h"

namespace forge::tflite {
namespace {

using Keys = std::vector<Signature::Port>;

std::optional<int32_t> find_tensor(const Subgraph& subgraph, const Keys& keys,
                                   const std::string& name) {
  const auto keyed = std::ranges::find(keys, name, &Signature::Port::key);
  if (keyed != keys.end()) return keyed->tensor;
  auto named = std::ranges::find(subgraph.tensors, name, &Tensor::name);
  if (named == subgraph.tensors.end()) {
    named = std::ranges::find_if(
        subgraph.tensors, [&](const Tensor& tensor) { return is_same_tensor(tensor.name, name); });
  }
  if (named == subgraph.tensors.end()) return std::nullopt;
  return static_cast<int32_t>(named - subgraph.tensors.begin());
}

std::string signature_for(const Model& model, const importer::Selection& selection) {
  std::vector<std::string> usable;
  for (const auto& [key, signature] : model.signatures) {
    if (!model.subgraphs[signature.subgraph].outputs.empty()) usable.push_back(key);
  }
  std::string chosen = importer::choose_signature(selection, keys_of(model.signatures), usable);
  if (!selection.signature.empty() || selection.outputs.empty()) return chosen;

  // Each signature has tensors of its own, so an output's name may tell which is meant.
  const auto has_output = [&](const std::string& key) {
    const Signature& signature = model.signatures.at(key);
    return find_tensor(model.subgraphs[signature.subgraph], signature.outputs,
                       selection.outputs[0].name)
        .has_value();
  };
  if (!chosen.empty() && has_output(chosen)) return chosen;
  std::erase_if(usable, std::not_fn(has_output));
  if (usable.size() > 1) {
    throw Error(Fault::usage,
                fmt::format("several signatures have a tensor '{}'", selection.outputs[0].name),
                "pass --signature with one of " + join(usable, ", "));
  }
  return usable.empty() ? chosen : usable[0];
}

bool can_be_fed(const Tensor& tensor) {
  return tensor.flaw.empty() && tensor.dtype != DType::invalid;
}

class PortFinder {
 public:
  PortFinder(const Model& model, const std::string& key)
      : signature_(key.empty() ? Signature() : model.signatures.at(key)),
        subgraph_(model.subgraphs[signature_.subgraph]) {
    ports_.signature = key;
    ports_.subgraph = signature_.subgraph;
    for (const auto& [name, tensor] : signature_.inputs)
      ports_.input_keys.try_emplace(tensor, name);
    for (const auto& [name, tensor] : signature_.outputs)
      ports_.output_keys.try_emplace(tensor, name);
  }

  Ports find(const importer::Selection& selection) {
    for (const int32_t tensor : subgraph_.inputs) {
      if (can_be_fed(subgraph_.tensors[tensor])) input_at(tensor);
    }
    for (const importer::InputChoice& choice : selection.inputs) add_input(choice);
    for (const importer::FixedInput& fixed : selection.fixed_inputs) fix_input(fixed);
    for (const importer::OutputChoice& choice : selection.outputs) add_output(choice);
    if (!problems_.empty()) throw Error(Fault::usage, std::move(problems_));
    if (selection.outputs.empty()) add_own_outputs();
    return std::move(ports_);
  }

 private:
  std::optional<int32_t> resolve(const std::string& name, const Keys& keys) {
    if (const std::optional<int32_t> tensor = find_tensor(subgraph_, keys, name)) return tensor;
    std::vector<std::string> names;
    for (const Signature::Port& port : keys) names.push_back(port.key);
    for (const Tensor& tensor : subgraph_.tensors) names.push_back(tensor.name);
    const std::string suggestion = did_you_mean(name, names);
    problems_.push_back({fmt::format("there is no tensor '{}'", name),
                         suggestion.empty()
                             ? "`forge inspect -v` lists those outside loops and branches"
                             : suggestion});
    return std::nullopt;
  }

  Port& input_at(int32_t index) {
    const auto [place, is_new] = input_places_.try_emplace(index, ports_.inputs.size());
    if (is_new) {
      const Tensor& tensor = subgraph_.tensors[index];
      const auto key = ports_.input_keys.find(index);
      const bool has_key = key != ports_.input_keys.end() && !key->second.empty();
      ports_.inputs.push_back({has_key ? key->second : tensor.name, index, tensor.shape});
    }
    return ports_.inputs[place->second];
  }

  // Null after a problem.
  Port* named_input(const std::string& name) {
    const std::optional<int32_t> index = resolve(name, signature_.inputs);
    if (!index) return nullptr;
    const Tensor& tensor = subgraph_.tensors[*index];
    if (can_be_fed(tensor)) return &input_at(*index);
    problems_.push_back({fmt::format("tensor '{}' cannot be an input, as it {}", name,
                                     tensor.flaw.empty() ? "is a handle" : tensor.flaw),
                         "name a later tensor with --input"});
    return nullptr;
  }

  void add_input(const importer::InputChoice& choice) {
    Port* port = named_input(choice.name);
    if (port == nullptr) return;
    port->is_chosen = true;
    port->shape = importer::chosen_shape(choice, port->name, port->shape);
    ports_.input_names[choice.name] = port->name;
  }

  void fix_input(const importer::FixedInput& fixed) {
    Port* port = named_input(fixed.name);
    if (port == nullptr) return;
    if (port->is_chosen) {
      problems_.push_back({fmt::format("'{}' is both an input and fixed by --set", fixed.name),
                           "leave one of the two out"});
    }
    port->value =
        importer::parse_fixed_input(fixed, subgraph_.tensors[port->tensor].dtype, port->shape);
  }

  void add_output(const importer::OutputChoice& choice) {
    if (const std::optional<int32_t> tensor = resolve(choice.name, signature_.outputs)) {
      ports_.outputs.push_back({choice.alias.empty() ? choice.name : choice.alias, *tensor});
    }
  }

  void add_own_outputs() {
    std::multimap<int32_t, std::string> keys;
    for (const auto& [key, tensor] : signature_.outputs) {
      if (!key.empty()) keys.emplace(tensor, key);
    }
    std::set<int32_t> seen;
    for (const int32_t tensor : subgraph_.outputs) {
      if (!seen.insert(tensor).second) continue;
      const auto [first, last] = keys.equal_range(tensor);
      if (first == last) ports_.outputs.push_back({subgraph_.tensors[tensor].name, tensor});
      for (auto key = first; key != last; ++key) ports_.outputs.push_back({key->second, tensor});
    }
    if (ports_.outputs.empty())
      throw Error(Fault::model, "the model has no outputs", "name one with --output");
  }

  Signature signature_;
  const Subgraph& subgraph_;
  Ports ports_;
  std::map<int32_t, size_t> input_places_;
  std::vector<Problem> problems_;
};

}  // namespace

Ports find_ports(const Model& model, const importer::Selection& selection) {
  return PortFinder(model, signature_for(model, selection)).find(selection);
}

}  // namespace forge::tflite
