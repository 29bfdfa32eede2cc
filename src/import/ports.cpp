#include "import/ports.h"

#include <fmt/format.h>

#include <algorithm>

#include "graph/tensor_name.h"
#include "support/text.h"

namespace forge::importer {
namespace {

template <typename Value, typename Rename>
std::map<std::string, Value> with_keys(const std::map<std::string, Value>& map, Rename rename) {
  std::map<std::string, Value> renamed;
  for (const auto& [key, value] : map) renamed[rename(key)] = value;
  return renamed;
}

}  // namespace

std::optional<size_t> find_output(const Graph& graph, const Selection& selection,
                                  const std::string& name) {
  const Words& outputs = graph.output_names;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (is_same_tensor(outputs[i], name)) return i;
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto other_name = graph.metadata.output_aliases.find(outputs[i]);
    if (other_name != graph.metadata.output_aliases.end() && other_name->second == name) return i;
    for (const OutputChoice& choice : selection.outputs) {
      if (choice.alias == outputs[i] && is_same_tensor(choice.name, name)) return i;
    }
  }
  return std::nullopt;
}

Selection with_aliases_resolved(Selection selection) {
  std::vector<InputChoice>& inputs = selection.inputs;
  for (size_t i = 0; i < inputs.size();) {
    const InputChoice& choice = inputs[i];
    const auto renamed = std::ranges::find(inputs, choice.name, &InputChoice::alias);
    if (!choice.alias.empty() || renamed == inputs.end()) {
      ++i;
      continue;
    }
    if (choice.shape) renamed->shape = choice.shape;
    if (renamed->dtype == DType::invalid) renamed->dtype = choice.dtype;
    inputs.erase(inputs.begin() + static_cast<ptrdiff_t>(i));
  }
  return selection;
}

void rename_inputs(const Selection& selection, LoadedGraph& loaded) {
  Graph& graph = loaded.graph;
  // All at once, as two inputs may swap their names.
  std::map<std::string, std::string> aliases;
  for (const InputChoice& choice : selection.inputs) {
    if (choice.alias.empty()) continue;
    const auto [entry, is_new] =
        aliases.try_emplace(loaded.input_names.at(choice.name), choice.alias);
    if (is_new || entry->second == choice.alias) continue;
    throw Error(Fault::usage, fmt::format("input '{}' is named both '{}' and '{}'", choice.name,
                                          entry->second, choice.alias));
  }
  if (aliases.empty()) return;
  const auto new_name = [&](const std::string& name) {
    return aliases.contains(name) ? aliases.at(name) : name;
  };

  Words names;
  for (const std::string& name : graph.input_names) {
    if (contains(names, new_name(name))) {
      throw Error(Fault::usage, fmt::format("two inputs are named '{}'", new_name(name)),
                  "give each --input ALIAS=NAME a name that no other input has");
    }
    names.push_back(new_name(name));
  }
  graph.input_names = names;
  graph.input_quantization = with_keys(graph.input_quantization, new_name);
  graph.metadata.normalization = with_keys(graph.metadata.normalization, new_name);
  graph.metadata.input_aliases = with_keys(graph.metadata.input_aliases, new_name);
  for (auto& [typed, name] : loaded.input_names) name = new_name(name);
  for (const auto& [name, alias] : aliases) {
    graph.metadata.input_aliases[alias] = name;
    loaded.input_names[alias] = alias;
  }
}

}  // namespace forge::importer
