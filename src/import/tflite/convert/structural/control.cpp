// Ops that call subgraphs.

#include <fmt/format.h>

#include <algorithm>

#include "graph/control_flow.h"
#include "import/tflite/convert/importer.h"

namespace forge::tflite {
namespace {

std::vector<ValueId> inputs_from(const LiteOp& op, size_t first) {
  std::vector<ValueId> values;
  for (size_t i = first; i < op.input_count(); ++i) values.push_back(op.input(i));
  return values;
}

// Of a tensor with one element.
ValueId to_scalar(Importer& importer, GraphBuilder& at, ValueId value, DType type) {
  if (importer.is_unsupported(value)) return value;
  if (at.dtype(value) != type) {
    throw Error(Fault::model, fmt::format("its condition must be {}", rt::dtype_name(type)));
  }
  return at.shape(value) && at.shape(value)->rank == 0 ? value : at.reshape(value, {});
}

void require_type(Importer& importer, const LiteOp& op, ValueId value, DType type) {
  if (importer.is_unsupported(value)) return;
  if (importer.resource_of(value) != nullptr)
    op.refuse("which variable or table it gives is not known at build time");
  if (op.dtype(value) != type && type != DType::invalid) {
    op.refuse(fmt::format("a subgraph gives {} in place of {}", rt::dtype_name(op.dtype(value)),
                          rt::dtype_name(type)));
  }
}

void emit_branches(Importer& importer, LiteOp& op, ValueId selector,
                   const std::vector<int32_t>& subgraphs) {
  if (subgraphs.size() == 1)
    return op.set_outputs(importer.call(op, subgraphs[0], inputs_from(op, 1)));
  CaseBuilder node(op, selector, subgraphs.size());
  std::vector<std::vector<ValueId>> results(op.output_count());
  for (size_t branch = 0; branch < subgraphs.size(); ++branch) {
    GraphBuilder inside = node.branch(branch);
    const std::vector<ValueId> given = importer.call(inside, subgraphs[branch], inputs_from(op, 1));
    if (given.size() != results.size()) op.refuse("a branch gives another number of results");
    for (size_t i = 0; i < given.size(); ++i) results[i].push_back(given[i]);
  }

  std::vector<ValueId> outputs;
  for (size_t i = 0; i < results.size(); ++i) {
    // So a handle may pass through.
    if (std::ranges::count(results[i], results[i][0]) == std::ssize(subgraphs)) {
      outputs.push_back(results[i][0]);
      continue;
    }
    for (const ValueId result : results[i]) require_type(importer, op, result, op.output_type(i));
    outputs.push_back(node.add_output(results[i]));
  }
  node.finish();
  op.set_outputs(outputs);
}

void import_if(Importer& importer, LiteOp& op) {
  ValueId selector = to_scalar(importer, op, op.input(0), DType::boolean);
  if (!importer.is_unsupported(selector)) selector = op.cast(selector, DType::i32);
  emit_branches(
      importer, op, selector,
      {op.option(IfOptions::kElseSubgraphIndex), op.option(IfOptions::kThenSubgraphIndex)});
}

void import_case(Importer& importer, LiteOp& op) {
  const std::vector<int32_t> branches = op.option(StablehloCaseOptions::kBranchSubgraphIndices);
  if (branches.empty()) op.refuse("it has no branches");
  emit_branches(importer, op, to_scalar(importer, op, op.input(0), DType::i32), branches);
}

void import_while(Importer& importer, LiteOp& op) {
  const std::vector<ValueId> first = inputs_from(op, 0);
  std::vector<size_t> carried;  // all but the handles
  std::vector<ValueId> first_values;
  for (size_t i = 0; i < first.size(); ++i) {
    if (importer.resource_of(first[i]) != nullptr) continue;
    carried.push_back(i);
    first_values.push_back(first[i]);
  }
  const auto with_handles = [&](const std::vector<ValueId>& values) {
    std::vector<ValueId> state = first;
    for (size_t i = 0; i < carried.size(); ++i) state[carried[i]] = values[i];
    return state;
  };
  WhileBuilder loop(op, first_values);

  GraphBuilder condition = loop.condition();
  const std::vector<ValueId> verdict =
      importer.call(condition, op.option(WhileOptions::kCondSubgraphIndex),
                    with_handles(loop.condition_variables()));
  if (verdict.size() != 1) op.refuse("its condition must give one result");
  const ValueId goes_on = to_scalar(importer, condition, verdict[0], DType::boolean);

  GraphBuilder body = loop.body();
  const std::vector<ValueId> next = importer.call(body, op.option(WhileOptions::kBodySubgraphIndex),
                                                  with_handles(loop.body_variables()));
  if (next.size() != first.size()) op.refuse("its body must give as many values as it takes");
  std::vector<ValueId> next_values;
  for (const size_t i : carried) {
    require_type(importer, op, next[i], op.dtype(first[i]));
    next_values.push_back(next[i]);
  }
  if (with_handles(next_values) != next) op.refuse("its body changes a handle");
  op.set_outputs(with_handles(loop.finish(goes_on, std::move(next_values))));
}

void import_composite(Importer& importer, LiteOp& op) {
  const int32_t decomposition = op.option(StablehloCompositeOptions::kDecompositionSubgraphIndex);
  op.set_outputs(importer.call(op, decomposition, inputs_from(op, 0)));
}

void import_call_once(Importer& importer, LiteOp& /*op*/) {
  importer.initialize();
}

constexpr StructuralRule kControlRules[] = {
    {"CALL_ONCE", import_call_once}, {"IF", import_if},
    {"STABLEHLO_CASE", import_case}, {"STABLEHLO_COMPOSITE", import_composite},
    {"WHILE", import_while},
};

}  // namespace

std::span<const StructuralRule> control_rules() {
  return kControlRules;
}

}  // namespace forge::tflite
