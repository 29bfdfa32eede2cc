// Gathers a tree of elementwise ops into one Formula. Each node is tried as a root, and those that
// a later root takes in are left unused.
#include <algorithm>
#include <cmath>

#include "compiler/analysis/elementwise.h"
#include "compiler/fusion/fuse.h"

namespace forge::compiler {
namespace {

using rt::FusedElementwiseParams;
using rt::Operation;

// A smaller tensor stays in the first-level cache anyway, and is not worth the kernel's code.
constexpr Dim kMinFusedElements = 2048;

class Tree {
 public:
  Tree(const Rewriter& graph, const Shape& shape) : graph_(graph), shape_(shape) {}

  // Takes in ops up to `depth` before the root. False if they do not fit a Formula.
  bool build(const Call& root, int depth) {
    emit(root, depth);
    return fits_;
  }

  int ops() const { return ops_; }
  const std::vector<ValueId>& inputs() const { return inputs_; }
  const FusedElementwiseParams& params() const { return params_; }

 private:
  // An op whose result is broadcast later would be computed again for each copy.
  bool is_full_size(ValueId id) const {
    const std::optional<Shape>& shape = graph_[id].shape;
    if (!shape || shape->rank != shape_.rank) return false;
    for (int axis = 0; axis < shape_.rank; ++axis) {
      if ((*shape)[axis] == 1 && shape_[axis] != 1) return false;
    }
    return true;
  }

  std::optional<Call> inner_call(ValueId id, int depth) const {
    const Node* node = graph_.producer(id);
    if (depth <= 0 || node == nullptr || !graph_.has_one_use(id) || !is_full_size(id)) return {};
    // Work on constants is done once, when the session is made.
    const auto is_constant = [&](ValueId input) { return graph_[input].is_fixed(); };
    if (std::ranges::all_of(node->inputs, is_constant)) return {};
    return as_call(graph_.graph(), *node);
  }

  // A Mul, an Add and a clamp in a row are one instruction.
  Call widest(const Call& call, int depth) {
    const bool clamps = call.function.operation == Operation::clamp;
    const std::optional<Call> sum = clamps ? inner_call(call.operands[0], depth) : call;
    if (!sum || sum->function.operation != Operation::add) return call;
    for (int i = 0; i < 2; ++i) {
      const std::optional<Call> product = inner_call(sum->operands[i], depth);
      if (!product || product->function.operation != Operation::multiply) continue;
      ops_ += clamps ? 2 : 1;
      return {{Operation::multiply_add, clamps ? call.function.low : -INFINITY,
               clamps ? call.function.high : INFINITY},
              {product->operands[0], product->operands[1], sum->operands[1 - i]}};
    }
    return call;
  }

  // Registers are a stack. Gives the operand that holds the result.
  int32_t emit(const Call& narrow, int depth) {
    ++ops_;
    const Call call = widest(narrow, depth);
    FusedElementwiseParams::Instruction instruction{call.function, {}, registers_};
    for (size_t i = 0; i < call.operands.size() && fits_; ++i) {
      const std::optional<Call> inner = inner_call(call.operands[i], depth);
      instruction.operands[i] = inner ? emit(*inner, depth - 1) : leaf(call.operands[i]);
    }
    registers_ = instruction.result + 1;
    fits_ = fits_ && registers_ <= FusedElementwiseParams::kRegisters &&
            params_.count < FusedElementwiseParams::kMaxInstructions;
    if (fits_) params_.instructions[params_.count++] = instruction;
    return FusedElementwiseParams::kFirstRegister + instruction.result;
  }

  int32_t leaf(ValueId id) {
    const std::optional<float> number = single_float(graph_[id]);
    if (number && graph_.rank(id) == 0 && numbers_ < FusedElementwiseParams::kMaxNumbers) {
      params_.numbers[numbers_] = *number;
      return FusedElementwiseParams::kFirstNumber + numbers_++;
    }
    if (std::ranges::count(inputs_, id) == 0) inputs_.push_back(id);
    fits_ = fits_ && graph_[id].dtype == DType::f32 &&
            inputs_.size() <= FusedElementwiseParams::kMaxInputs;
    return static_cast<int32_t>(std::ranges::find(inputs_, id) - inputs_.begin());
  }

  const Rewriter& graph_;
  const Shape& shape_;
  FusedElementwiseParams params_{};
  std::vector<ValueId> inputs_;
  int32_t registers_ = 0;
  int32_t numbers_ = 0;
  int ops_ = 0;
  bool fits_ = true;
};

}  // namespace

void fuse_elementwise(Rewriter& graph, const Node& node) {
  const std::optional<Call> root = as_call(graph.graph(), node);
  if (!root || graph[node.outputs[0]].dtype != DType::f32 || graph.rank(node.outputs[0]) < 1)
    return;
  const Shape& shape = *graph[node.outputs[0]].shape;
  if (shape.is_known() && shape.count() < kMinFusedElements) return;
  for (int depth = FusedElementwiseParams::kMaxInstructions; depth > 0; --depth) {
    Tree tree(graph, shape);
    if (!tree.build(*root, depth)) continue;
    if (tree.ops() == 1) return;
    GraphBuilder out = graph.builder_at(node, node);
    return graph.replace(node, {out.emit(Op::Formula, tree.inputs(), tree.params())});
  }
}

}  // namespace forge::compiler
