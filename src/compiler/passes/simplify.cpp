#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "compiler/passes.h"
#include "compiler/passes/constant_folding.h"
#include "graph/kernel_registry.h"
#include "graph/permutation.h"
#include "graph/shape_inference.h"
#include "graph/sizes.h"

namespace forge::compiler {
namespace {

// Constants up to this size are merged by content, so that equal nodes have equal inputs.
constexpr size_t kMaxBytesToIntern = 64;
// A loop is walked twice, so each one around it would double the work.
constexpr int kMaxFirstWalks = 2;
// No larger tensor fits in a graph's file, so only a repeated value can claim more.
constexpr Dim kMaxConstantBytes = INT32_MAX;

template <typename Range>
void append_bytes(std::string& key, const Range& range) {
  const auto count = static_cast<uint32_t>(range.end() - range.begin());
  key.append(reinterpret_cast<const char*>(&count), sizeof count);
  for (const auto& item : range) key.append(reinterpret_cast<const char*>(&item), sizeof item);
}

// One walk over the graph in running order.
class Simplifier {
 public:
  explicit Simplifier(Graph& graph)
      : graph_(graph), inference_(graph), folder_(graph), replacements_(graph.values.size()) {
    std::iota(replacements_.begin(), replacements_.end(), 0);
  }

  // True if a loop has changed in a way that the next walk can build on.
  bool run() {
    graph_.inferred = {};
    for (const ValueId input : graph_.main.params) {
      std::optional<Shape>& shape = graph_[input].shape;
      if (!shape) continue;
      for (int axis = 0; axis < shape->rank; ++axis) {
        (*shape)[axis] = std::max((*shape)[axis], rt::kFreeDim);
      }
      shape = name_free_dims(graph_, *shape);
    }
    inference_.infer_variables();
    walk(graph_.main);
    return again_;
  }

 private:
  void walk(Block& block) {
    const size_t outer_keys = scoped_keys_.size();
    std::vector<Node> kept;
    for (Node& node : block.nodes) visit(std::move(node), kept);
    block.nodes = std::move(kept);
    for (ValueId& result : block.results) result = resolve(result);
    for (; scoped_keys_.size() > outer_keys; scoped_keys_.pop_back()) {
      computed_.erase(scoped_keys_.back());
    }
  }

  void walk_inner(Node& node) {
    ++depth_;
    for (Block& block : node.blocks) walk(block);
    --depth_;
  }

  ValueId resolve(ValueId id) {
    id = replacements_[id];
    const std::optional<Array>& constant = graph_[id].constant;
    if (!constant || constant->bytes().size() > kMaxBytesToIntern) return id;
    std::string key(1, static_cast<char>(constant->dtype()));
    append_bytes(key, constant->shape());
    key += constant->bytes();
    return small_constants_.try_emplace(std::move(key), id).first->second;
  }

  void replace(const std::vector<ValueId>& values, const std::vector<ValueId>& with) {
    for (size_t i = 0; i < values.size(); ++i) replacements_[values[i]] = resolve(with[i]);
  }

  void visit(Node node, std::vector<Node>& kept) {
    for (ValueId& input : node.inputs) input = resolve(input);
    for (const ValueId output : node.outputs) inference_.forget(output);

    if (node.op == Op::Case && is_constant_scalar(node.inputs[0])) {
      inline_branch(node, kept);
      return;
    }
    if (node.op == Op::Case) {
      visit_case(node);
    } else if (node.op == Op::While) {
      visit_loop(node);
    } else if (!node.refusal && !visit_kernel(node)) {
      return;
    }
    kept.push_back(std::move(node));
  }

  bool is_constant_scalar(ValueId id) const {
    return graph_[id].constant && graph_[id].constant->count() == 1;
  }

  bool is_constant_true(ValueId id) const {
    return is_constant_scalar(id) && graph_[id].constant->number(0) != 0;
  }

  void inline_branch(Node& node, std::vector<Node>& kept) {
    const auto wanted = static_cast<size_t>(graph_[node.inputs[0]].constant->integers()[0]);
    Block& taken = node.blocks[std::min(wanted, node.blocks.size() - 1)];
    for (Node& inner : taken.nodes) visit(std::move(inner), kept);
    replace(node.outputs, taken.results);
  }

  void visit_case(Node& node) {
    walk_inner(node);
    inference_.infer(node);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const ValueId first = node.blocks[0].results[i];
      const auto gives_first = [&](const Block& branch) { return branch.results[i] == first; };
      if (std::ranges::all_of(node.blocks, gives_first)) replacements_[node.outputs[i]] = first;
    }
  }

  // Functional loops carry their weights as variables that never change. Used directly, those are
  // constants that can be packed.
  void visit_loop(Node& node) {
    Block& body = node.blocks[1];
    const auto is_invariant = [&](size_t i) { return body.results[i] == body.params[i]; };
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!is_invariant(i)) continue;
      for (const ValueId id : {node.blocks[0].params[i], body.params[i], node.outputs[i]}) {
        replacements_[id] = node.inputs[i];
      }
    }
    inference_.set_loop_shapes(node, std::vector<ValueShape>(node.inputs.size()));
    ++first_walks_;
    walk_inner(node);
    if (--first_walks_ < kMaxFirstWalks) {
      // Only now are the body's inputs resolved, so that its shapes can be tried out.
      inference_.set_loop_shapes(node, inference_.invariant_shapes(node));
      walk_inner(node);
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) again_ = again_ || is_invariant(i);
    if (depth_ == 0 && is_constant_true(node.blocks[0].results[0])) {
      node.blocks.clear();
      refuse(node, {"the loop never ends, as its condition is always true",
                    "if an input should end it, name that tensor with --input"});
    }
  }

  // False if the node is no longer needed.
  bool visit_kernel(Node& node) {
    const auto is_untyped = [&](ValueId id) { return graph_[id].dtype == DType::invalid; };
    if (std::ranges::any_of(node.inputs, is_untyped)) return true;
    const rt::Kernel* kernel = kernel_of(node);
    if (kernel == nullptr) {
      refuse_types(node, rt::dtype_name(node.type));
      return true;
    }
    if (!fits_signature(graph_, node, kernel->types)) {
      refuse_types(node, describe_types(node));
      return true;
    }
    if (node.op == Op::Assert && is_constant_true(node.inputs[0])) return false;

    const bool pure = (kernel->traits & rt::kEffect) == 0;
    std::string key = pure ? identity_of(node) : std::string();
    if (const auto twin = computed_.find(key); twin != computed_.end()) {
      replace(node.outputs, twin->second);
      return false;
    }

    std::optional<std::string> failure = inference_.infer(node);
    if (!failure) failure = folder_.fold(node, *kernel);
    if (failure) {
      // An inner block may never run, so its failures wait until it does.
      if (depth_ == 0) refuse(node, {*failure, describe_inputs(node)});
      return true;
    }
    if (changes_nothing(node, *kernel)) {
      replacements_[node.outputs[0]] = node.inputs[0];
      return false;
    }

    const auto is_constant = [&](ValueId id) { return graph_[id].constant.has_value(); };
    const bool folded = pure && (std::ranges::all_of(node.outputs, is_constant) || prepare(node));
    if (!folded && refuse_huge_constant(node)) return true;
    if (!folded && std::ranges::any_of(node.outputs, is_constant)) detach_constants(node);
    if (pure) {
      std::vector<ValueId> outputs;
      outputs.reserve(node.outputs.size());
      for (const ValueId output : node.outputs) outputs.push_back(replacements_[output]);
      // Every block can use a constant, but other values end with their block.
      if (!folded) scoped_keys_.push_back(key);
      computed_.emplace(std::move(key), std::move(outputs));
    }
    return !folded;
  }

  // The folding of work on weights that are left out, so that later passes see a weight again.
  bool prepare(const Node& node) {
    const auto is_fixed = [&](ValueId id) { return graph_[id].is_fixed(); };
    const auto is_prepared = [&](ValueId id) { return graph_[id].is_prepared; };
    const auto is_plain_tensor = [&](ValueId id) {
      const Value& value = graph_[id];
      return value.dtype != DType::list && !value.constant && value.shape &&
             value.shape->is_known();
    };
    if (!std::ranges::all_of(node.inputs, is_fixed) ||
        std::ranges::none_of(node.inputs, is_prepared) ||
        !std::ranges::all_of(node.outputs, is_plain_tensor)) {
      return false;
    }
    for (const ValueId output : node.outputs) graph_[output].is_prepared = true;
    graph_.prepare.nodes.push_back(node);
    return true;
  }

  // A node may stay for some outputs while others, the known sizes of a shape, are constants.
  void detach_constants(const Node& node) {
    for (const ValueId output : node.outputs) {
      if (!graph_[output].constant) continue;
      const ValueId constant = graph_.add_constant(*graph_[output].constant);
      graph_[output].constant.reset();
      replacements_.push_back(constant);
      replacements_[output] = constant;
    }
  }

  bool changes_nothing(const Node& node, const rt::Kernel& kernel) const {
    if (node.op == Op::Truth) return graph_[node.inputs[0]].shape == Shape{};
    if (node.op == Op::Transpose) {
      const std::optional<Array>& order = graph_[node.inputs[1]].constant;
      return order && graph_[node.outputs[0]].shape &&
             order->integers() == identity_permutation(order->count());
    }
    if (kernel.run != nullptr && node.op != Op::FitRows) return false;
    const Value& input = graph_[node.inputs[0]];
    const Value& output = graph_[node.outputs[0]];
    // With free sizes, a view such as EnsureShape may still have something to check.
    const bool checks =
        node.op != Op::Reshape && node.op != Op::FitRows && input.shape && !input.shape->is_known();
    return !checks && input.dtype == output.dtype && input.shape && input.shape == output.shape;
  }

  std::string identity_of(const Node& node) const {
    std::string key = std::string(name_of(node.op)) + '\0' + static_cast<char>(node.type);
    append_bytes(key, node.inputs);
    append_bytes(key, node.params.bytes());
    for (const ValueId output : node.outputs) key += static_cast<char>(graph_[output].dtype);
    return key;
  }

  static void refuse(Node& node, Problem problem, bool missing_kernel = false) {
    node.op = Op::unsupported;
    node.refusal = std::make_shared<const Refusal>(Refusal{std::move(problem), missing_kernel});
  }

  static void refuse_types(Node& node, std::string_view types) {
    refuse(node,
           {fmt::format("unsupported type: no kernel for {} on {}", node.origin.op, types), {}},
           true);
  }

  // True if it does.
  bool refuse_huge_constant(Node& node) const {
    const auto is_constant = [&](ValueId id) { return graph_[id].constant.has_value(); };
    if (!std::ranges::all_of(node.inputs, is_constant)) return false;
    for (const ValueId id : node.outputs) {
      const Value& output = graph_[id];
      const auto size = static_cast<Dim>(rt::element_size(output.dtype));
      if (!output.shape || rt::dim_product(output.shape->count(), size) <= kMaxConstantBytes)
        continue;
      refuse(node,
             {fmt::format("a constant of shape {} is larger than 2 GB", to_string(output.shape)),
              "the file may be damaged; export or copy it again"});
      return true;
    }
    return false;
  }

  std::string describe_types(const Node& node) const {
    const auto list = [&](const std::vector<ValueId>& values) {
      std::string names;
      for (const ValueId id : values) {
        names += (names.empty() ? "" : ", ") + std::string(rt::dtype_name(graph_[id].dtype));
      }
      return names;
    };
    return fmt::format("{} giving {}", list(node.inputs), list(node.outputs));
  }

  std::string describe_inputs(const Node& node) const {
    std::string shapes;
    for (const ValueId input : node.inputs) {
      shapes += (shapes.empty() ? "" : ", ") + to_string(graph_[input].shape);
    }
    return fmt::format(
        "it is given {}; if an input's shape is wrong, set it with --input NAME=SHAPE", shapes);
  }

  Graph& graph_;
  ShapeInference inference_;
  ConstantFolder folder_;
  std::vector<ValueId> replacements_;
  std::unordered_map<std::string, ValueId> small_constants_;
  std::unordered_map<std::string, std::vector<ValueId>> computed_;  // by identity_of()
  std::vector<std::string> scoped_keys_;
  int depth_ = 0;
  int first_walks_ = 0;  // of the loops around this point
  bool again_ = false;
};

}  // namespace

void simplify(Graph& graph) {
  if (graph.fold_allowance < 0) allow_folding(graph);
  prune(graph);
  freeze_variables(graph);
  for (bool again = true; again;) {
    again = Simplifier(graph).run();
    prune(graph);
    again = freeze_variables(graph) || again;
  }
}

}  // namespace forge::compiler
