#include "inspect/state_pairs.h"

#include <map>
#include <numeric>
#include <regex>

#include "graph/tensor_name.h"
#include "support/text.h"

namespace forge::inspect {
namespace {

using compiler::Port;

// What is left of a name without the words for "before" and "after": h_in and next_h give h.
std::string stem_of(const Port& port) {
  static const std::regex kWhen(
      "past_key_values|present|serving_default|"
      "(?:^|[^a-z])(?:in|out|input|output|init|initial|final|last|prev|past|old|new|next)(?![a-z]"
      ")");
  static const std::regex kTimeIndex("^(h|c|state)_?[0n]$");
  static const std::regex kPunctuation("[^a-z0-9]");
  constexpr size_t kMaxLength = 200;
  const std::string name = lower_case(without_output_zero(port.name).substr(0, kMaxLength));
  const std::string stem = std::regex_replace(name, kTimeIndex, "$1");
  return std::regex_replace(std::regex_replace(stem, kWhen, ""), kPunctuation, "");
}

bool is_named_alike(const Port& input, const Port& output) {
  const std::string stem = stem_of(input);
  const bool has_letters = stem.find_first_not_of("0123456789") != std::string::npos;
  return has_letters && stem == stem_of(output) &&
         (!input.shape || !output.shape || rt::may_equal(*input.shape, *output.shape));
}

bool is_shaped_alike(const Port& input, const Port& output) {
  const auto is_same_size = [](Dim a, Dim b) {
    return rt::is_known(a) ? a == b : !rt::is_known(b);
  };
  return (is_float(input.dtype) || input.quantization) && input.shape && output.shape &&
         input.shape->rank > 0 && std::ranges::equal(*input.shape, *output.shape, is_same_size);
}

// Keras numbers tensors as it makes them, as in lstm, lstm_1, and TFLite's converter shuffles them.
// This gives the ports' indices, with those that differ only in that number put back in its order.
std::vector<size_t> in_numbered_order(const std::vector<Port>& ports) {
  std::vector<size_t> order(ports.size());
  std::iota(order.begin(), order.end(), 0);
  const auto family = [&](size_t at) {
    const std::string_view name = without_output_zero(ports[order[at]].name);
    return std::string(name.substr(0, name.find_last_not_of("0123456789_:") + 1));
  };
  const auto number = [&](size_t at) {
    const std::string& name = ports[order[at]].name;
    return std::pair(name.size(), name);
  };
  for (size_t a = 0; a < order.size(); ++a) {
    for (size_t b = a + 1; b < order.size() && !family(a).empty(); ++b) {
      if (family(a) == family(b) && number(b) < number(a)) std::swap(order[a], order[b]);
    }
  }
  return order;
}

}  // namespace

std::vector<LikelyState> likely_states(const std::vector<Port>& inputs,
                                       const std::vector<Port>& outputs) {
  // Names are compared in pairs, and no model that people stream has more ports.
  constexpr size_t kMaxPorts = 256;
  if (inputs.size() < 2 || inputs.size() > kMaxPorts || outputs.size() > kMaxPorts) return {};
  std::map<size_t, size_t> output_of;
  std::vector<bool> is_taken(outputs.size());
  const std::vector<size_t> input_order = in_numbered_order(inputs);
  const std::vector<size_t> output_order = in_numbered_order(outputs);
  const auto pair_up = [&](bool (*is_alike)(const Port&, const Port&)) {
    for (const size_t i : input_order) {
      for (const size_t o : output_order) {
        if (output_of.contains(i) || is_taken[o] || inputs[i].dtype != outputs[o].dtype) continue;
        if (!is_alike(inputs[i], outputs[o])) continue;
        output_of[i] = o;
        is_taken[o] = true;
      }
    }
  };
  pair_up(is_named_alike);
  if (output_of.empty() && outputs.size() > 1) pair_up(is_shaped_alike);
  // One input brings the signal, and a filter's result has its shape.
  if (output_of.size() == inputs.size()) output_of.erase(input_order[0]);

  std::vector<LikelyState> states;
  states.reserve(output_of.size());
  for (const auto& [i, o] : output_of) states.push_back({inputs[i].name, outputs[o].name});
  return states;
}

}  // namespace forge::inspect
