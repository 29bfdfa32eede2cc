// A layer norm starts at the root of a variance. The arithmetic after that is multiplied out, and
// each node whose result has the form
//
//   (x - mean) / root * scale + offset
//
// becomes a LayerNorm of x. All but the last of them are usually left unused.
#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "compiler/fusion/algebra.h"
#include "compiler/fusion/fuse.h"
#include "runtime/params/norm_params.h"
#include "runtime/params/reduction_params.h"

namespace forge::compiler {
namespace {

struct Norm {
  ValueId x;
  std::optional<ValueId> mean;  // none for an RMS norm
  ValueId factor;               // the inverse of the root
  Shape row;                    // the last axes of x, over which it is normalised
  float epsilon;
};

struct Norms {
  std::vector<Norm> found;
  // For each value that is arithmetic on the root of a norm, the place of that norm.
  std::unordered_map<ValueId, size_t> behind;
  std::unordered_set<ValueId> fused;
};

// The last axes of its input, if the node is the mean over those, and keeps them.
std::optional<Shape> averaged_row(const Rewriter& graph, const Node* node) {
  if (node == nullptr || node->op != Op::Mean || node->type != DType::f32 ||
      node->params.as<rt::ReduceParams>().keep_dims == 0 || !graph[node->inputs[1]].constant ||
      graph.rank(node->outputs[0]) < 1) {
    return std::nullopt;
  }
  const Shape& shape = *graph[node->inputs[0]].shape;
  std::vector<int64_t> axes = graph[node->inputs[1]].constant->integers();
  for (int64_t& axis : axes) axis += axis < 0 ? shape.rank : 0;
  std::ranges::sort(axes);
  if (axes.empty() || std::ranges::adjacent_find(axes) != axes.end() ||
      axes[0] != shape.rank - std::ssize(axes)) {
    return std::nullopt;
  }
  Shape row;
  row.append(shape, static_cast<int>(axes[0]), shape.rank);
  return row.is_known() && row.count() > 0 ? std::optional(row) : std::nullopt;
}

bool is_mean_of(const Rewriter& graph, ValueId mean, ValueId x, const Shape& row) {
  const Node* node = graph.producer(mean);
  return averaged_row(graph, node) == row && node->inputs[0] == x;
}

std::optional<ValueId> base_of_square(const Rewriter& graph, ValueId square) {
  const Node* node = graph.producer(square, Op::Mul);
  if (node == nullptr || node->inputs[0] != node->inputs[1]) return std::nullopt;
  return node->inputs[0];
}

// The mean of the squares of x, or of x less its mean.
std::optional<Norm> from_mean_square(const Rewriter& graph, ValueId id) {
  const Node* average = graph.producer(id);
  const std::optional<Shape> row = averaged_row(graph, average);
  if (!row) return std::nullopt;
  const std::optional<ValueId> base = base_of_square(graph, average->inputs[0]);
  const Node* difference = base ? graph.producer(*base, Op::Sub)
                                : graph.producer(average->inputs[0], Op::SquaredDifference);
  if (difference != nullptr &&
      is_mean_of(graph, difference->inputs[1], difference->inputs[0], *row)) {
    return Norm{difference->inputs[0], difference->inputs[1], 0, *row, 0};
  }
  return base ? std::optional(Norm{*base, std::nullopt, 0, *row, 0}) : std::nullopt;
}

std::optional<Norm> from_variance(const Rewriter& graph, ValueId variance) {
  const Node* difference = graph.producer(variance, Op::Sub);
  if (difference == nullptr) return from_mean_square(graph, variance);
  // The mean of the squares, less the square of the mean.
  std::optional<Norm> norm = from_mean_square(graph, difference->inputs[0]);
  const std::optional<ValueId> mean = base_of_square(graph, difference->inputs[1]);
  if (!norm || norm->mean || !mean || !is_mean_of(graph, *mean, norm->x, norm->row)) return {};
  norm->mean = mean;
  return norm;
}

std::optional<Norm> from_root(const Rewriter& graph, const Node& root) {
  const Node* sum = graph.producer(root.inputs[0], Op::Add);
  for (int i = 0; sum != nullptr && i < 2; ++i) {
    const std::optional<double> epsilon = number_at(graph, *sum, i, 1 - i);
    std::optional<Norm> norm = epsilon ? from_variance(graph, sum->inputs[1 - i]) : std::nullopt;
    if (!norm || *epsilon <= 0) continue;
    norm->factor = root.outputs[0] | (root.op == Op::Sqrt ? kInverse : 0);
    norm->epsilon = static_cast<float>(*epsilon);
    return norm;
  }
  return std::nullopt;
}

// Whether it is finite, and the same for every row.
bool is_row_constant(const Rewriter& graph, ValueId id, const Norm& norm) {
  if (id >= kInverse || !graph[id].is_fixed()) return false;
  const Shape& shape = *graph[id].shape;
  const int first = shape.rank - norm.row.rank;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape[axis] != 1 && (axis < first || shape[axis] != norm.row[axis - first])) return false;
  }
  const auto is_finite = [](float value) { return std::isfinite(value); };
  return shape.rank <= graph.rank(norm.x) && holds_for_weights(graph[id], is_finite);
}

bool take(Factors& factors, ValueId factor) {
  const auto found = std::ranges::find(factors, factor);
  if (found == factors.end()) return false;
  factors.erase(found);
  return true;
}

ValueId emit_row(GraphBuilder& out, const Polynomial& constants, const Shape& row) {
  ValueId sum = out.filled(row, 0);
  for (const auto& [factors, coefficient] : constants) {
    ValueId product = out.scalar(DType::f32, coefficient);
    for (const ValueId factor : factors) product = out.emit(Op::Mul, {product, factor});
    sum = out.emit(Op::Add, {sum, product});
  }
  return out.reshape(sum, {row.begin(), row.end()});
}

// True if it does.
bool rewrite(Rewriter& graph, const Node& node, const Norm& norm) {
  Polynomial scale;
  Polynomial mean_scale;
  Polynomial offset;
  for (const auto& [all, coefficient] :
       expand(graph, node, [&](ValueId id) { return id == norm.x; })) {
    Factors factors = all;
    if (!take(factors, norm.factor)) {
      offset[factors] = coefficient;
    } else if (take(factors, norm.x)) {
      scale[factors] = coefficient;
    } else if (norm.mean && take(factors, *norm.mean)) {
      mean_scale[factors] = -coefficient;
    } else {
      return false;
    }
    const auto is_fixed = [&](ValueId id) { return is_row_constant(graph, id, norm); };
    if (!std::ranges::all_of(factors, is_fixed)) return false;
  }
  if (scale.empty() || (norm.mean && !matches(mean_scale, scale))) return false;
  GraphBuilder out = graph.builder_at(node, node);
  const std::vector<ValueId> inputs = {norm.x, emit_row(out, scale, norm.row),
                                       emit_row(out, offset, norm.row)};
  const rt::LayerNormParams params{norm.epsilon, norm.mean ? 1 : 0};
  graph.replace(node, {out.emit(Op::LayerNorm, inputs, params)});
  return true;
}

void follow(Rewriter& graph, const Node& node, Norms& norms) {
  if (node.type == DType::f32 && (node.op == Op::Rsqrt || node.op == Op::Sqrt)) {
    if (const std::optional<Norm> norm = from_root(graph, node)) {
      norms.behind.emplace(node.outputs[0], norms.found.size());
      norms.found.push_back(*norm);
    }
  } else if (is_arithmetic(node)) {
    // The latest, as the input of one norm may be the result of another.
    std::optional<size_t> latest;
    for (const ValueId input : node.inputs) {
      if (norms.behind.contains(input)) latest = std::max(latest.value_or(0), norms.behind[input]);
    }
    // A norm that others need too would be computed twice.
    const auto is_shared_norm = [&](ValueId id) {
      return norms.fused.contains(id) && !graph.has_one_use(id);
    };
    if (!latest || std::ranges::any_of(node.inputs, is_shared_norm)) return;
    norms.behind[node.outputs[0]] = *latest;
    if (rewrite(graph, node, norms.found[*latest])) norms.fused.insert(node.outputs[0]);
  }
}

}  // namespace

Rewriter::Rule norm_fuser() {
  return
      [norms = Norms()](Rewriter& graph, const Node& node) mutable { follow(graph, node, norms); };
}

}  // namespace forge::compiler
