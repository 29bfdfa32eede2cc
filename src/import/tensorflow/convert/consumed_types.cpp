#include "import/tensorflow/convert/consumed_types.h"

#include "import/tensorflow/convert/converters.h"

namespace forge::tensorflow {
namespace {

DType declared(const TfNode& node, std::initializer_list<std::string_view> attrs) {
  for (const std::string_view name : attrs) {
    if (const auto* type = find_attr<TfType>(node, name)) return to_dtype(*type);
  }
  return DType::invalid;
}

DType type_of_input(const TfNode& node, size_t input) {
  const Converter* rule = find_converter(node.op);
  if (rule == nullptr) return input == 0 ? declared(node, {"T", "Tcond"}) : DType::invalid;
  const std::string_view letters =
      rule->inputs.letters().substr(0, rule->inputs.letters().find('*'));
  // ConcatV2's axis follows its repeated input.
  const bool repeats = rule->inputs.letters().ends_with('*') ||
                       (letters != rule->inputs.letters() && input + 1 < node.inputs.size());
  if (input >= letters.size() && !repeats) return DType::invalid;
  switch (letters[std::min(input, letters.size() - 1)]) {
    case 'T':
      return declared(node, {"SrcT", "T", "Tparams"});
    case '?':
      return input == 0 ? declared(node, {"T"}) : declared(node, {"Tindices"});
    case 'f':
      return DType::f32;
    case 'b':
      return DType::boolean;
    default:
      return DType::invalid;
  }
}

}  // namespace

std::map<Edge, DType> consumed_types(const Body& body) {
  std::map<Edge, DType> types;
  for (int node = 0; node < body.size(); ++node) {
    for (size_t i = 0; i < body.inputs(node).size() && !body.input(node, i).is_control(); ++i) {
      const DType type = type_of_input(body[node], i);
      if (type != DType::invalid) types[body.input(node, i)] = type;
      // A graph that was written by hand may leave its types out.
      if (body[node].attrs.empty()) types.try_emplace(body.input(node, i), DType::invalid);
    }
  }
  return types;
}

}  // namespace forge::tensorflow
