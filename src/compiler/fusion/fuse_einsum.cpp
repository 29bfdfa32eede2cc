// An Einsum of a and b is a batch of matrix multiplications, once each axis is sorted into one of:
//
//   batch    in a, b and the output       rows     in a and the output
//   summed   in a and b alone             columns  in b and the output
#include <algorithm>

#include "compiler/fusion/fuse.h"
#include "graph/permutation.h"
#include "runtime/params/einsum_params.h"
#include "runtime/params/matmul_conv_params.h"

namespace forge::compiler {
namespace {

using rt::EinsumParams;
using Labels = std::vector<int32_t>;

bool has(const Labels& labels, int32_t label) {
  return std::ranges::find(labels, label) != labels.end();
}

Labels joined(std::initializer_list<Labels> parts) {
  Labels all;
  for (const Labels& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

int32_t count_of(const Labels& labels) {
  return static_cast<int32_t>(labels.size());
}

// The axes of the ellipsis get labels of their own, counted from its end so that they line up.
Labels spelled_out(const EinsumParams::Term& term, int ellipsis_rank) {
  Labels labels;
  for (const int32_t label : std::span(term.labels, term.count)) {
    if (label != EinsumParams::kEllipsis) labels.push_back(label);
    for (int i = ellipsis_rank; label == EinsumParams::kEllipsis && i > 0; --i) {
      labels.push_back(EinsumParams::kMaxLabels + i);
    }
  }
  return labels;
}

struct Operand {
  ValueId value;
  Labels labels;
};

Operand arranged(GraphBuilder& out, const Operand& operand, const Labels& order) {
  if (order == operand.labels) return operand;
  Permutation permutation;
  for (const int32_t label : order) {
    permutation.push_back(std::ranges::find(operand.labels, label) - operand.labels.begin());
  }
  return {out.transpose(operand.value, permutation), order};
}

// Takes diagonals, and sums over the labels that nothing else has.
Operand reduced(GraphBuilder& out, const Operand& operand, const Labels& needed) {
  Labels kept;
  for (const int32_t label : operand.labels) {
    if (has(needed, label) && !has(kept, label)) kept.push_back(label);
  }
  if (kept == operand.labels) return operand;
  const auto term = [&](const Labels& labels) {
    EinsumParams::Term result{count_of(labels), {}};
    std::ranges::transform(labels, result.labels, [&](int32_t label) {
      return static_cast<int32_t>(std::ranges::find(operand.labels, label) -
                                  operand.labels.begin());
    });
    return result;
  };
  const EinsumParams params{{term(operand.labels), {}}, term(kept)};
  return {out.emit(Op::Einsum, {operand.value}, params), kept};
}

// Keeps `leading` axes as they are, and makes the rest a matrix.
ValueId as_matrices(GraphBuilder& out, ValueId value, int32_t leading, int32_t rows,
                    int32_t columns) {
  if (rows == 1 && columns == 1) return value;
  rt::MergeAxesParams params{leading + 2, {}};
  std::fill_n(params.counts, leading, 1);
  params.counts[leading] = rows;
  params.counts[leading + 1] = columns;
  return out.emit(Op::MergeAxes, {value}, params);
}

struct Roles {
  Labels batch;
  Labels rows;
  Labels summed;
  Labels columns;
};

Roles roles_of(const Labels& a, const Labels& b, const Labels& output) {
  Roles roles;
  for (const int32_t label : a) {
    if (!has(b, label)) {
      roles.rows.push_back(label);
    } else {
      (has(output, label) ? roles.batch : roles.summed).push_back(label);
    }
  }
  for (const int32_t label : b) {
    if (!has(a, label)) roles.columns.push_back(label);
  }
  return roles;
}

// None unless all are known.
std::optional<Shape> sizes_of(const Labels& wanted, const Labels& labels, const Shape& shape) {
  Shape sizes;
  for (const int32_t label : wanted) {
    sizes.push(shape[static_cast<int>(std::ranges::find(labels, label) - labels.begin())]);
  }
  return sizes.is_known() ? std::optional(sizes) : std::nullopt;
}

Operand multiplied(GraphBuilder& out, Operand a, Operand b, const Roles& roles,
                   const std::optional<Shape>& column_sizes) {
  const auto& [batch, rows, summed, columns] = roles;
  rt::MatMulParams params{};
  params.batched = 1;
  params.transpose_b = !b.labels.empty() && has(summed, b.labels.back()) ? 1 : 0;
  const bool flipped = params.transpose_b != 0;
  a = arranged(out, a, joined({batch, rows, summed}));
  b = arranged(out, b,
               flipped ? joined({batch, columns, summed}) : joined({batch, summed, columns}));

  // Without a batch, all but the last axis of the rows can serve as one, and need no merging.
  const int32_t merged_rows = batch.empty() ? std::min(count_of(rows), 1) : count_of(rows);
  const int32_t leading = count_of(batch) + count_of(rows) - merged_rows;
  const ValueId left = as_matrices(out, a.value, leading, merged_rows, count_of(summed));
  const ValueId right =
      as_matrices(out, b.value, count_of(batch), count_of(flipped ? columns : summed),
                  count_of(flipped ? summed : columns));
  const ValueId y = out.emit(Op::MatMul, {left, right}, params);
  const Labels labels = joined({batch, rows, columns});
  if (merged_rows == 1 && columns.size() == 1) return {y, labels};
  rt::SplitProductParams split{count_of(batch), count_of(rows),
                               count_of(batch) + (flipped ? 0 : count_of(summed)),
                               count_of(columns)};
  if (column_sizes) {
    // An empty tensor tells the sizes, or else the weights would be stored unpacked as well.
    Shape empty{0};
    empty.append(*column_sizes, 0, column_sizes->rank);
    b.value = out.constant(Array(out.dtype(y), empty, std::string()));
    split.first_column = 1;
  }
  return {out.emit(Op::SplitProduct, {y, a.value, b.value}, split), labels};
}

}  // namespace

void lower_einsum(Rewriter& graph, const Node& node) {
  // The output has a shape only if the operands have, and the equation fits them.
  if (node.op != Op::Einsum || node.inputs.size() != 2 || !graph[node.outputs[0]].shape) return;
  const auto params = node.params.as<EinsumParams>();
  const auto operand = [&](ValueId value, const EinsumParams::Term& term) {
    return Operand{value, spelled_out(term, graph.rank(value) - term.named_axes())};
  };
  Operand a = operand(node.inputs[0], params.inputs[0]);
  Operand b = operand(node.inputs[1], params.inputs[1]);
  const Labels output = operand(node.outputs[0], params.output).labels;
  // Merging may add two axes of size 1.
  if (std::max({a.labels.size(), b.labels.size(), output.size()}) + 2 > rt::kMaxRank) return;
  // The right operand is the one that gets packed.
  if (graph[a.value].is_fixed()) std::swap(a, b);

  GraphBuilder out = graph.builder_at(node, node);
  a = reduced(out, a, joined({b.labels, output}));
  b = reduced(out, b, joined({a.labels, output}));
  const Roles roles = roles_of(a.labels, b.labels, output);
  const Shape& shape = *graph[node.outputs[0]].shape;
  const Operand product = multiplied(out, a, b, roles, sizes_of(roles.columns, output, shape));
  graph.replace(node, {arranged(out, product, output).value});
}

}  // namespace forge::compiler
