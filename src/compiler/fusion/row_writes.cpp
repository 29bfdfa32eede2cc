#include "compiler/fusion/row_writes.h"

#include <algorithm>
#include <vector>

#include "graph/sizes.h"

namespace forge::compiler {
namespace {

class RowWrites {
 public:
  RowWrites(const Rewriter& graph, const CountedLoop& loop) : graph_(graph), loop_(loop) {}

  // Negative unless it is known.
  Dim trip_count() const { return size_of(graph_.graph(), *loop_.trip_count()); }

  // The matrix of which the value is a view with a new first axis.
  std::optional<ValueId> matrix_in(ValueId row) const {
    const Node* view = loop_.producer(row);
    if (view == nullptr || !is_one_of(view->op, {Op::Reshape, Op::ExpandDims, Op::Pack}) ||
        graph_.rank(row) != 3 || graph_.rank(view->inputs[0]) != 2) {
      return std::nullopt;
    }
    const Shape& matrix = *graph_[view->inputs[0]].shape;
    const bool fits = graph_[row].shape == Shape{1, matrix[0], matrix[1]};
    return fits ? std::optional(view->inputs[0]) : std::nullopt;
  }

  // Concat(collected[:i], row, collected[i + 1:])
  std::optional<ValueId> between_slices(const Node& concat, ValueId collected) const {
    if (concat.inputs.size() != 4 || !is_all(concat.inputs[3], 0)) return std::nullopt;
    const Node* before = made_by(concat.inputs[0], Op::Slice);
    const Node* after = made_by(concat.inputs[2], Op::Slice);
    if (before == nullptr || after == nullptr || before->inputs[0] != collected ||
        after->inputs[0] != collected || !is_all(before->inputs[1], 0) ||
        !is_all(after->inputs[2], -1)) {
      return std::nullopt;
    }
    const std::optional<ValueId> count = first_of(before->inputs[2], -1);
    const std::optional<ValueId> start = first_of(after->inputs[1], 0);
    const Node* sum = start ? made_by(*start, Op::Add) : nullptr;
    const bool fits = count && loop_.is_counter(*count) && sum != nullptr &&
                      loop_.is_counter(sum->inputs[0]) && is_all(sum->inputs[1], 1);
    return fits ? matrix_in(concat.inputs[1]) : std::nullopt;
  }

  // An update from a start that is clamped to the tensor, in a loop that never reaches the bound.
  std::optional<ValueId> by_update(const Node& update, ValueId collected) const {
    const ValueId row = update.inputs[4];
    const Node* raised = made_by(update.inputs[1], Op::Maximum);
    const Node* lowered = raised != nullptr ? made_by(raised->inputs[0], Op::Minimum) : nullptr;
    const Node* end = made_by(update.inputs[2], Op::Add);
    if (update.inputs[0] != collected || lowered == nullptr || end == nullptr || !matrix_in(row) ||
        graph_.rank(collected) != 3 || !update.params.without_trailing_zeros().bytes().empty()) {
      return std::nullopt;
    }
    const Shape& whole = *graph_[collected].shape;
    const std::optional<ValueId> start = first_of(lowered->inputs[0], 0);
    const std::vector<int64_t> last_start = elements_of(lowered->inputs[1]);
    const bool fits = start && loop_.is_counter(*start) && is_all(raised->inputs[1], 0) &&
                      !last_start.empty() && trip_count() >= 0 &&
                      trip_count() - 1 <= last_start[0] && end->inputs[0] == update.inputs[1] &&
                      is_all(update.inputs[3], 1) &&
                      graph_[row].shape == Shape{1, whole[1], whole[2]} &&
                      std::ranges::equal(elements_of(end->inputs[1]), *graph_[row].shape);
    return fits ? matrix_in(row) : std::nullopt;
  }

 private:
  const Node* made_by(ValueId id, Op op) const {
    const Node* node = loop_.producer(id);
    return node != nullptr && node->op == op ? node : nullptr;
  }

  // Empty unless it is a constant of indices.
  std::vector<int64_t> elements_of(ValueId id) const {
    const Value& value = graph_[id];
    return value.constant && is_index(value.dtype) ? value.constant->integers()
                                                   : std::vector<int64_t>();
  }

  bool is_all(ValueId id, int64_t number) const {
    const std::vector<int64_t> elements = elements_of(id);
    return !elements.empty() && std::ranges::count(elements, number) == std::ssize(elements);
  }

  // The scalar at the start of a vector whose other elements are all `rest`.
  std::optional<ValueId> first_of(ValueId vector, int64_t rest) const {
    const Node* join = loop_.producer(vector);
    if (join == nullptr || !is_one_of(join->op, {Op::Concat, Op::Pack})) return std::nullopt;
    const size_t parts = join->inputs.size() - (join->op == Op::Concat ? 1 : 0);
    for (size_t i = 1; i < parts; ++i) {
      if (!is_all(join->inputs[i], rest)) return std::nullopt;
    }
    if (join->op == Op::Pack) return join->inputs[0];
    const Node* view = loop_.producer(join->inputs[0]);
    const bool is_view = view != nullptr && is_one_of(view->op, {Op::Reshape, Op::ExpandDims});
    return is_view ? std::optional(view->inputs[0]) : std::nullopt;
  }

  const Rewriter& graph_;
  const CountedLoop& loop_;
};

}  // namespace

std::optional<ValueId> written_at_counter(const Rewriter& graph, const CountedLoop& loop,
                                          ValueId collected, ValueId next) {
  const Node* write = loop.producer(next);
  if (write == nullptr) return std::nullopt;
  if (write->op == Op::Concat) return RowWrites(graph, loop).between_slices(*write, collected);
  if (write->op == Op::StridedSliceUpdate)
    return RowWrites(graph, loop).by_update(*write, collected);
  return std::nullopt;
}

std::optional<ValueId> written_to_only_row(const Rewriter& graph, const CountedLoop& loop,
                                           ValueId next) {
  const RowWrites writes(graph, loop);
  return writes.trip_count() > 0 ? writes.matrix_in(next) : std::nullopt;
}

}  // namespace forge::compiler
