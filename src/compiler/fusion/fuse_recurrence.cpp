// Each variable of a recurrent loop is a counter, a state, or a list or a tensor that
// collects a result.
#include "compiler/fusion/cell.h"
#include "compiler/fusion/fuse.h"
#include "compiler/fusion/row_writes.h"

namespace forge::compiler {
namespace {

using ResultKind = rt::CellResult::Kind;

struct Collector {
  size_t variable;
  const Node* reserve = nullptr;  // of a list
  bool may_grow = false;
  bool keeps_other_rows = false;  // of a tensor
};

class Fusion {
 public:
  Fusion(const Rewriter& graph, const Node& node, GraphBuilder& out)
      : graph_(graph),
        node_(node),
        body_(node.blocks[1]),
        out_(out),
        loop_(graph, node, out),
        cell_(graph, loop_, out) {}

  // What stands for each of the loop's outputs.
  std::optional<std::vector<ValueId>> run() {
    if (!loop_.trip_count() || !add_states() || !add_collectors()) return std::nullopt;
    const std::optional<std::vector<ValueId>> results = cell_.emit();
    if (!results) return std::nullopt;

    const ValueId count = out_.emit(Op::Maximum, {*loop_.trip_count(), out_.scalar(DType::i32, 0)});
    std::vector<ValueId> outputs(node_.outputs.size(), count);
    auto result = results->begin();
    for (const size_t variable : states_) outputs[variable] = *result++;
    for (const auto& [variable, reserve, may_grow, keeps_other_rows] : collectors_) {
      ValueId& rows = outputs[variable] = *result++;
      if (reserve != nullptr) rows = emit_list_of_rows(out_, *reserve, rows, may_grow);
      if (keeps_other_rows) rows = with_other_rows(rows, node_.inputs[variable]);
    }
    return outputs;
  }

 private:
  bool is_list(size_t variable) const {
    return graph_[node_.inputs[variable]].dtype == DType::list;
  }

  bool is_collector(size_t variable) const {
    return is_list(variable) || graph_.rank(node_.inputs[variable]) == 3;
  }

  // The rows of the collector's first value that the loop does not reach stay.
  ValueId with_other_rows(ValueId rows, ValueId first_value) {
    const ValueId zero = out_.scalar(DType::i32, 0);
    if (out_.shape(rows) == out_.shape(first_value)) return rows;
    const ValueId begin = out_.emit(Op::Pack, {emit_size(out_, rows, 0), zero, zero});
    return out_.emit(
        Op::Concat,
        {rows, out_.emit(Op::Slice, {first_value, begin, out_.ints({-1, -1, -1})}), zero});
  }

  bool add_states() {
    bool fits = true;
    for (size_t i = 0; fits && i < node_.inputs.size(); ++i) {
      if (is_collector(i) || loop_.is_counter(body_.params[i])) continue;
      states_.push_back(i);
      fits = cell_.add_state(body_.params[i], node_.inputs[i]);
    }
    for (const size_t i : states_)
      fits = fits && cell_.add_result(ResultKind::state, body_.results[i]);
    return fits;
  }

  bool add_collectors() {
    for (size_t i = 0; i < node_.inputs.size(); ++i) {
      if (is_collector(i) && !(is_list(i) ? add_list(i) : add_tensor(i))) return false;
    }
    return true;
  }

  bool add_tensor(size_t variable) {
    const ValueId next = body_.results[variable];
    if (const auto matrix = written_at_counter(graph_, loop_, body_.params[variable], next)) {
      collectors_.push_back({.variable = variable, .keeps_other_rows = true});
      return cell_.add_result(ResultKind::every_timestep, *matrix);
    }
    const std::optional<ValueId> matrix = written_to_only_row(graph_, loop_, next);
    collectors_.push_back({variable});
    return matrix && cell_.add_result(ResultKind::last_timestep, *matrix);
  }

  // Keras keeps the last timestep's output alone by always writing item 0.
  bool add_list(size_t variable) {
    const Node* reserve = graph_.producer(node_.inputs[variable], Op::ListReserve);
    const Node* set = loop_.producer(body_.results[variable]);
    if (reserve == nullptr || set == nullptr || set->op != Op::ListSet ||
        set->inputs[0] != body_.params[variable]) {
      return false;
    }
    const std::optional<Array>& position = graph_[set->inputs[1]].constant;
    const std::optional<Array>& may_grow = graph_[set->inputs[3]].constant;
    const bool overwrites = position && position->integers() == std::vector<int64_t>{0};
    if (!may_grow || (!overwrites && !loop_.is_counter(set->inputs[1]))) return false;
    collectors_.push_back({variable, reserve, may_grow->number(0) != 0});
    return cell_.add_result(overwrites ? ResultKind::last_timestep : ResultKind::every_timestep,
                            set->inputs[2]);
  }

  const Rewriter& graph_;
  const Node& node_;
  const Block& body_;
  GraphBuilder& out_;
  CountedLoop loop_;
  Cell cell_;
  std::vector<size_t> states_;
  std::vector<Collector> collectors_;
};

}  // namespace

void fuse_recurrence(Rewriter& graph, const Node& node) {
  if (node.op != Op::While) return;
  GraphBuilder out = graph.builder_at(node, node);
  // A failed attempt must leave nothing behind.
  std::vector<Node> nodes;
  GraphBuilder draft(out.graph(), nodes, node.origin);
  const std::optional<std::vector<ValueId>> outputs = Fusion(graph, node, draft).run();
  if (!outputs) return;
  for (Node& added : nodes) out.append(std::move(added));
  graph.replace(node, *outputs);
}

}  // namespace forge::compiler
