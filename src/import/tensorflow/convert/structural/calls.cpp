// Ops that call the functions of the graph's library.

#include "import/tensorflow/convert/blocks.h"

namespace forge::tensorflow {
namespace {

void import_call(Importer& importer, TfOp& op) {
  op.set_outputs(importer.call(op, op.function("f"), op.inputs()));
}

void import_branches(Importer& importer, TfOp& op, ValueId selector,
                     const std::vector<std::string>& functions) {
  const std::vector<ValueId> arguments(op.inputs().begin() + 1, op.inputs().end());
  op.set_outputs(
      emit_case(importer, op, selector, functions.size(), [&](size_t branch, GraphBuilder& inside) {
        return importer.call(inside, functions[branch], arguments);
      }));
}

void import_if(Importer& importer, TfOp& op) {
  import_branches(importer, op, as_selector(importer, op, op.input(0)),
                  {op.function("else_branch"), op.function("then_branch")});
}

void import_case(Importer& importer, TfOp& op) {
  const std::vector<std::string> branches = op.functions("branches");
  const ValueId selector = importer.as_tensor(op, op.input(0));
  if (branches.empty()) op.refuse("there are no branches");
  if (op.dtype(selector) != DType::i32 && !importer.is_unsupported(selector)) {
    op.refuse("the branch index must be int32");
  }
  import_branches(importer, op, selector, branches);
}

void import_while(Importer& importer, TfOp& op) {
  const auto calling = [&](std::string_view attribute) {
    return [&, function = op.function(attribute)](const auto& state, GraphBuilder& inside) {
      return importer.call(inside, function, state);
    };
  };
  op.set_outputs(emit_while(importer, op, op.inputs(), calling("cond"), calling("body")));
}

constexpr StructuralRule kCallRules[] = {
    {"PartitionedCall", 0, import_call},
    {"StatefulPartitionedCall", 0, import_call},
    {"If", 1, import_if},
    {"StatelessIf", 1, import_if},
    {"Case", 1, import_case},
    {"StatelessCase", 1, import_case},
    {"While", 0, import_while},
    {"StatelessWhile", 0, import_while},
};

}  // namespace

std::span<const StructuralRule> call_rules() {
  return kCallRules;
}

}  // namespace forge::tensorflow
