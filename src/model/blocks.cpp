#include "model/blocks.h"

#include <fmt/format.h>

#include <algorithm>

namespace forge::model {
namespace {

Node block_node(const char* op, size_t block_count) {
  Node node;
  node.op = op;
  node.blocks.resize(block_count);
  return node;
}

ValueId refuse_types(Emitter& at, std::string_view format, DType a, DType b) {
  return at.emit_refused({},
                         {{fmt::format(fmt::runtime(format), rt::dtype_name(a), rt::dtype_name(b)),
                           "cast them to one type in the model's source, and export it again"}});
}

}  // namespace

ValueId refuse_branch_types(Emitter& at, DType one, DType another) {
  return refuse_types(at, "one branch gives {} and another gives {}", one, another);
}

ValueId as_truth(Importer& importer, Emitter& at, ValueId condition) {
  condition = importer.as_tensor(at, condition);
  if (importer.is_refused(condition)) return condition;
  // A number is true unless it is zero, and any other tensor unless it is empty.
  return at.emit_as(DType::boolean, "Truth", {at.cast(condition, DType::boolean)});
}

ValueId as_selector(Importer& importer, Emitter& at, ValueId condition) {
  const ValueId truth = as_truth(importer, at, condition);
  return importer.is_refused(truth) ? truth : at.cast(truth, DType::i32);
}

std::vector<ValueId> emit_case(Importer& importer, Emitter& at, ValueId selector,
                               size_t branch_count, const BranchBuilder& build_branch) {
  const Importer::Nesting nesting(importer);
  if (branch_count == 1) return build_branch(0, at);
  Node node = block_node("Case", branch_count);
  node.inputs = {selector};
  std::vector<std::vector<ValueId>> given;
  for (Block& branch : node.blocks) {
    Emitter inside(at.graph(), branch.nodes, at.origin());
    given.push_back(build_branch(given.size(), inside));
    for (ValueId& result : given.back()) result = importer.dereference(inside, result);
    if (given.back().size() != given.front().size()) {
      throw Error(Fault::model, "the branches give different numbers of results");
    }
  }

  std::vector<ValueId> outputs;
  for (size_t i = 0; i < given.front().size(); ++i) {
    const ValueId first = given.front()[i];
    const auto gives_first = [&](const auto& results) { return results[i] == first; };
    if (std::ranges::all_of(given, gives_first)) {
      outputs.push_back(first);
      continue;
    }

    DType type = DType::invalid;
    DType other = DType::invalid;
    for (size_t branch = 0; branch < branch_count; ++branch) {
      Emitter inside(at.graph(), node.blocks[branch].nodes, at.origin());
      const ValueId result = importer.as_tensor(inside, given[branch][i]);
      node.blocks[branch].results.push_back(result);
      // A refused branch has no type, and may yet be folded away.
      if (type == DType::invalid) type = at.dtype(result);
      if (at.dtype(result) != type && !importer.is_refused(result)) other = at.dtype(result);
    }
    node.outputs.push_back(at.graph().add_value(type));
    outputs.push_back(other == DType::invalid ? node.outputs.back()
                                              : refuse_branch_types(at, type, other));
  }
  at.append(std::move(node));
  return outputs;
}

std::vector<ValueId> emit_while(Importer& importer, Emitter& at, std::vector<ValueId> first_state,
                                const RoundBuilder& build_condition,
                                const RoundBuilder& build_body) {
  const Importer::Nesting nesting(importer);
  Node node = block_node("While", 2);
  std::vector<size_t> carried;
  for (size_t i = 0; i < first_state.size(); ++i) {
    first_state[i] = importer.dereference(at, first_state[i]);
    if (importer.resource_of(first_state[i]) != nullptr) continue;
    carried.push_back(i);
    node.inputs.push_back(first_state[i]);
  }
  // The state with a new value, added to `values`, in the place of each that is carried.
  const auto new_state = [&](std::vector<ValueId>& values) {
    std::vector<ValueId> state = first_state;
    for (const size_t i : carried) {
      state[i] = values.emplace_back(at.graph().add_value(at.dtype(first_state[i])));
    }
    return state;
  };

  Block& condition = node.blocks[0];
  Emitter in_condition(at.graph(), condition.nodes, at.origin());
  const std::vector<ValueId> verdict = build_condition(new_state(condition.params), in_condition);
  if (verdict.size() != 1) throw Error(Fault::model, "a loop's condition must give one result");
  condition.results = {as_truth(importer, in_condition, verdict[0])};

  Block& body = node.blocks[1];
  Emitter in_body(at.graph(), body.nodes, at.origin());
  const std::vector<ValueId> next = build_body(new_state(body.params), in_body);
  if (next.size() != first_state.size()) {
    throw Error(Fault::model, "a loop's body must give as many values as it takes");
  }
  for (const size_t i : carried) {
    ValueId result = importer.as_tensor(in_body, next[i]);
    const DType before = at.dtype(first_state[i]);
    if (at.dtype(result) != before && before != DType::invalid && !importer.is_refused(result)) {
      result = refuse_types(in_body, "a loop variable starts as {} and becomes {}", before,
                            at.dtype(result));
    }
    body.results.push_back(result);
  }

  std::vector<ValueId> last_state = new_state(node.outputs);
  at.append(std::move(node));
  return last_state;
}

}  // namespace forge::model
