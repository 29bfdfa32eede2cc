#include "graph/control_flow.h"

namespace forge {

CaseBuilder::CaseBuilder(GraphBuilder& at, ValueId selector, size_t branch_count) : at_(at) {
  node_.op = Op::Case;
  node_.inputs = {selector};
  node_.blocks.resize(branch_count);
}

GraphBuilder CaseBuilder::branch(size_t i) {
  return {at_.graph(), node_.blocks[i].nodes, at_.origin()};
}

ValueId CaseBuilder::add_output(const std::vector<ValueId>& results) {
  DType type = DType::invalid;
  for (size_t i = 0; i < results.size(); ++i) {
    node_.blocks[i].results.push_back(results[i]);
    // An unsupported branch has no type, and may yet be folded away.
    if (type == DType::invalid) type = at_.dtype(results[i]);
  }
  return node_.outputs.emplace_back(at_.graph().add_value(type));
}

void CaseBuilder::finish() {
  at_.append(std::move(node_));
}

WhileBuilder::WhileBuilder(GraphBuilder& at, const std::vector<ValueId>& first_values) : at_(at) {
  node_.op = Op::While;
  node_.inputs = first_values;
  node_.blocks.resize(2);
  for (auto* values : {&node_.blocks[0].params, &node_.blocks[1].params, &node_.outputs}) {
    for (const ValueId first : first_values)
      values->push_back(at.graph().add_value(at.dtype(first)));
  }
}

GraphBuilder WhileBuilder::condition() {
  return {at_.graph(), node_.blocks[0].nodes, at_.origin()};
}

GraphBuilder WhileBuilder::body() {
  return {at_.graph(), node_.blocks[1].nodes, at_.origin()};
}

std::vector<ValueId> WhileBuilder::finish(ValueId goes_on, std::vector<ValueId> next_values) {
  node_.blocks[0].results = {goes_on};
  node_.blocks[1].results = std::move(next_values);
  at_.append(std::move(node_));
  return at_.nodes().back().outputs;
}

}  // namespace forge
