#pragma once

#include <array>
#include <set>

#include "compiler/fusion/counted_loop.h"
#include "runtime/params/fused_elementwise_params.h"

namespace forge::compiler {

// Translates the part of a loop's body that depends on its state into a Recurrence. Every value
// in it is a float32 matrix of [batch, width], whose width is known.
class Cell {
 public:
  Cell(const Rewriter& graph, CountedLoop& loop, GraphBuilder& out)
      : graph_(graph), loop_(loop), out_(out) {}

  // Each is false if a cell cannot do it. All states come before any result, and then the results
  // start with the states' next values.
  bool add_state(ValueId param, ValueId first_value);
  bool add_result(rt::CellResult::Kind kind, ValueId value);

  // The Recurrence's outputs, one for each result.
  std::optional<std::vector<ValueId>> emit();

 private:
  // In the order in which CellOperand::source counts them.
  enum Origin : uint8_t { kState, kSequence, kFixed, kWeights, kStep };

  struct Columns {
    Origin origin;
    ValueId source;  // the place of a state or a step, or else the input's value
    int32_t first;
    int32_t width;
    bool is_whole;
    std::set<Dim> batches;  // the batch sizes, other than 1, that were broadcast to give its own
  };
  using Found = std::optional<Columns>;

  struct Step {
    rt::Function function;
    std::vector<Columns> operands;
    int32_t width;
  };

  // The terms of a sum.
  struct Terms {
    Found input;                                        // all that can be added up before the loop
    std::vector<std::pair<Columns, Columns>> products;  // each a matrix and its weights
    std::vector<Columns> others;
  };

  int32_t width_of(ValueId id) const;
  Columns input_at(Origin origin, ValueId value, int32_t width, Dim batch);
  Columns add_step(rt::Function function, std::vector<Columns> operands, int32_t width);
  Columns copy_of(const Columns& columns, int32_t width);

  Found columns_of(ValueId id);
  Found input_for(ValueId id, bool is_column);
  Found computed(const Node& node, ValueId id);
  Found applied(rt::Function function, const std::vector<ValueId>& operands, int32_t width);
  Found selected_by_row(const Node& node, int32_t width);
  Found summed(const Node& node, int32_t width);
  bool add_terms(const Node& node, int32_t width, Terms& terms);
  bool add_product(const Node& node, int32_t width, Terms& terms);
  bool add_partial_product(ValueId part, ValueId weights, int32_t width, Terms& terms);
  void add_term(const Columns& term, int32_t width, Terms& terms);
  std::optional<int32_t> first_column(const Node& node, ValueId id) const;
  void list_input(const Columns& columns);
  rt::CellOperand operand_for(const Columns& columns) const;

  const Rewriter& graph_;
  CountedLoop& loop_;
  GraphBuilder& out_;
  std::unordered_map<ValueId, Found> columns_;
  std::array<std::vector<ValueId>, kStep> inputs_;
  std::set<Dim> batches_;
  std::vector<Step> steps_;
  std::vector<std::pair<rt::CellResult::Kind, Columns>> results_;
};

}  // namespace forge::compiler
