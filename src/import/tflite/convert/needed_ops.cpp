#include "import/tflite/convert/needed_ops.h"

#include <algorithm>
#include <map>
#include <set>

namespace forge::tflite {
namespace {

bool keeps_own_ports(const Subgraph& subgraph, const Cut& cut) {
  const std::set<int32_t> inputs(subgraph.inputs.begin(), subgraph.inputs.end());
  const std::set<int32_t> outputs(subgraph.outputs.begin(), subgraph.outputs.end());
  return std::ranges::all_of(cut.feeds,
                             [&](const auto& feed) { return inputs.contains(feed.first); }) &&
         std::ranges::all_of(cut.results, [&](int32_t result) { return outputs.contains(result); });
}

}  // namespace

bool may_have_effect(const Operator& op) {
  return op.outputs.empty() || op.name == "WHILE" || op.name == "IF" ||
         op.name == "STABLEHLO_CASE" || op.name == "STABLEHLO_COMPOSITE";
}

std::vector<bool> needed_ops(const Subgraph& subgraph, const Cut& cut) {
  const std::vector<Operator>& ops = subgraph.operators;
  const bool is_whole = keeps_own_ports(subgraph, cut);
  std::vector<size_t> pending;
  std::vector<std::vector<size_t>> writers(subgraph.tensors.size());
  std::map<std::string, std::vector<size_t>> updates;  // by resource
  std::map<int32_t, std::vector<size_t>*> updates_by_handle;
  for (size_t i = 0; i < ops.size(); ++i) {
    const std::string resource = resource_name(ops[i]);
    for (const int32_t output : ops[i].outputs) {
      if (!cut.feeds.contains(output)) writers[output].push_back(i);
      if (!resource.empty()) updates_by_handle[output] = &updates[resource];
    }
    const bool has_effect = may_have_effect(ops[i]);
    if (has_effect && is_whole) pending.push_back(i);
    for (const int32_t input : ops[i].inputs) {
      if (input != kAbsent && subgraph.tensors[input].is_variable) writers[input].push_back(i);
      if (has_effect && updates_by_handle.contains(input)) updates_by_handle[input]->push_back(i);
    }
  }

  const auto take = [&](std::vector<size_t>& more) {
    pending.insert(pending.end(), more.begin(), more.end());
    more.clear();
  };
  std::vector<bool> is_needed(ops.size());
  for (const int32_t result : cut.results) take(writers[result]);
  while (!pending.empty()) {
    const size_t i = pending.back();
    pending.pop_back();
    if (is_needed[i]) continue;
    is_needed[i] = true;
    for (const int32_t input : ops[i].inputs) {
      if (input != kAbsent) take(writers[input]);
      if (updates_by_handle.contains(input)) take(*updates_by_handle[input]);
    }
  }
  return is_needed;
}

}  // namespace forge::tflite
