// Matrix products and Einsum.
#include <fmt/format.h>

#include <algorithm>

#include "model/op.h"
#include "runtime/kernels/einsum_params.h"
#include "runtime/kernels/product_params.h"

namespace forge::model {
namespace {

void matmul(Op& op) {
  rt::MatMulParams params{};
  params.transpose_a = op.flag("transpose_a", false) ? 1 : 0;
  params.transpose_b = op.flag("transpose_b", false) ? 1 : 0;
  op.lower(params);
}

void batch_matmul(Op& op) {
  rt::MatMulParams params{};
  params.transpose_a = op.flag("adj_x", false) ? 1 : 0;
  params.transpose_b = op.flag("adj_y", false) ? 1 : 0;
  params.batched = 1;
  const DType type = op.type_attr("Tout", op.type());
  const auto operand = [&](size_t i, int32_t adjoint) {
    const ValueId value = op.cast(op.input(i), type);
    return adjoint != 0 && type == DType::c64 ? op.emit("Conj", {value}) : value;
  };
  op.set_output(
      op.emit("MatMul", {operand(0, params.transpose_a), operand(1, params.transpose_b)}, params));
}

class EquationParser {
 public:
  explicit EquationParser(Op& op) : op_(op), equation_(op.text("equation")) {}

  rt::EinsumParams parse() {
    const size_t arrow = equation_.find("->");
    if (arrow == std::string::npos) refuse("has no ->");
    const std::string_view inputs = std::string_view(equation_).substr(0, arrow);
    const auto terms = static_cast<size_t>(std::ranges::count(inputs, ',')) + 1;
    if (terms > 2 || terms != op_.inputs().size()) {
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
    op_.refuse(fmt::format("the equation '{}' {}", equation_, reason));
  }

  Op& op_;
  std::string equation_;
  std::string labels_;
};

void einsum(Op& op) {
  op.lower(EquationParser(op).parse());
}

constexpr OpRule kRules[] = {
    {"MatMul", "TT", matmul},
    {"BatchMatMul", "TT", batch_matmul, "MatMul"},
    {"BatchMatMulV2", "TT", batch_matmul, "MatMul"},
    {"BatchMatMulV3", "AA", batch_matmul, "MatMul"},
    {"Einsum", "T*", einsum},
};

}  // namespace

std::span<const OpRule> matmul_ops() {
  return kRules;
}

}  // namespace forge::model
