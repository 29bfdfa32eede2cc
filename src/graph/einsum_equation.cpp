#include "graph/einsum_equation.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"

namespace forge {
namespace {

class EquationParser {
 public:
  explicit EquationParser(std::string_view equation) : equation_(equation) {}

  rt::EinsumParams parse(size_t input_count) {
    const size_t arrow = equation_.find("->");
    if (arrow == std::string::npos) refuse("has no ->");
    const std::string_view inputs = std::string_view(equation_).substr(0, arrow);
    const auto terms = static_cast<size_t>(std::ranges::count(inputs, ',')) + 1;
    if (terms > 2 || terms != input_count) {
      refuse("must have a term for each of one or two inputs");
    }
    rt::EinsumParams params{};
    const size_t comma = inputs.find(',');
    params.inputs[0] = term(inputs.substr(0, comma));
    if (terms == 2) params.inputs[1] = term(inputs.substr(comma + 1));

    const size_t known = labels_.size();
    const std::string output = equation_.substr(arrow + 2);
    params.output = term(output);
    if (labels_.size() > known) refuse("has an output label that no input has");
    for (const char label : labels_) {
      if (std::ranges::count(output, label) > 1) refuse("repeats an output label");
    }
    return params;
  }

 private:
  rt::EinsumParams::Term term(std::string_view text) {
    rt::EinsumParams::Term result{};
    const size_t dots = text.find("...");
    if (text.size() - (dots == std::string_view::npos ? 0 : 3) > rt::kMaxRank) {
      refuse(fmt::format("names more than {} axes of one tensor", rt::kMaxRank));
    }
    for (size_t i = 0; i < text.size(); i += i == dots ? 3 : 1) {
      result.labels[result.count++] = i == dots ? rt::EinsumParams::kEllipsis : number_of(text[i]);
    }
    return result;
  }

  int32_t number_of(char label) {
    if (label == '.') refuse("has a stray dot or a second ellipsis");
    if (labels_.find(label) == std::string::npos) labels_ += label;
    return static_cast<int32_t>(labels_.find(label));
  }

  [[noreturn]] void refuse(std::string_view reason) const {
    throw Error(Fault::model, fmt::format("the equation '{}' {}", equation_, reason));
  }

  std::string equation_;
  std::string labels_;
};

}  // namespace

rt::EinsumParams parse_einsum_equation(std::string_view equation, size_t input_count) {
  return EquationParser(equation).parse(input_count);
}

}  // namespace forge
