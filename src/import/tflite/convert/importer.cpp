#include "import/tflite/convert/importer.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <set>
#include <stdexcept>
#include <utility>

#include "graph/evaluator.h"
#include "graph/kernel_registry.h"
#include "import/tflite/convert/subgraph_importer.h"
#include "import/tflite/format/constants.h"
#include "runtime/op_traits.h"
#include "runtime/program.h"
#include "support/text.h"

namespace forge::tflite {
namespace {

// Of operators and tensors together, as calls can multiply them without end.
constexpr size_t kMaxInlined = 1'000'000;

}  // namespace

std::vector<ValueId> Importer::import(std::vector<Node>& nodes, const Cut& cut) {
  const Subgraph& subgraph = model_.subgraphs[cut.subgraph];
  inlined_ += 1 + subgraph.operators.size() + subgraph.tensors.size();
  if (inlined_ > kMaxInlined) {
    throw std::length_error(
        fmt::format("with its subgraphs inlined, the model has more than {} operators and tensors",
                    kMaxInlined));
  }
  // An op may add a loop of its own.
  if (call_stack_.size() >= rt::kMaxBlockDepth) {
    throw std::length_error(
        fmt::format("subgraphs are nested more than {} deep", rt::kMaxBlockDepth));
  }
  if (contains(call_stack_, cut.subgraph)) {
    throw Error(Fault::model,
                fmt::format("subgraph {} calls itself, which forge cannot run", cut.subgraph));
  }

  call_stack_.push_back(cut.subgraph);
  const auto leave = [](auto* stack) { stack->pop_back(); };
  const std::unique_ptr<decltype(call_stack_), decltype(leave)> frame(&call_stack_, leave);
  return import_subgraph(*this, nodes, cut);
}

std::vector<ValueId> Importer::call(GraphBuilder& at, int32_t subgraph,
                                    const std::vector<ValueId>& arguments) {
  const Subgraph& callee = model_.subgraph_at(subgraph);
  if (arguments.size() != callee.inputs.size()) {
    throw Error(Fault::model, fmt::format("subgraph {} takes {} inputs, not {}", subgraph,
                                          callee.inputs.size(), arguments.size()));
  }
  allowance_.spend((arguments.size() + callee.outputs.size()) * sizeof(Value));
  Cut whole{static_cast<size_t>(subgraph), {}, callee.outputs};
  for (size_t i = 0; i < arguments.size(); ++i) {
    const DType type = at.dtype(arguments[i]);
    if (type != callee.tensors[callee.inputs[i]].dtype && type != DType::invalid) {
      throw Error(Fault::model, fmt::format("subgraph {} does not take {} as input {}", subgraph,
                                            rt::dtype_name(type), i));
    }
    whole.feeds[callee.inputs[i]] = arguments[i];
  }
  return import(at.nodes(), whole);
}

ValueId Importer::stored_value(const Tensor& tensor) {
  if (!stored_values_.contains(&tensor)) {
    const ValueId value = graph_.add_constant(to_array(tensor, allowance_));
    stored_values_[&tensor] = value;
  }
  return stored_values_.at(&tensor);
}

ValueId Importer::handle_for(const std::string& name) {
  const auto [entry, is_new] = handles_.try_emplace(name);
  if (is_new) {
    entry->second = graph_.add_value(DType::invalid);
    resources_[entry->second] = {name};
  }
  return entry->second;
}

Resource* Importer::resource_of(ValueId value) {
  const auto found = resources_.find(value);
  return found != resources_.end() ? &found->second : nullptr;
}

void Importer::initialize() {
  if (!std::exchange(is_initialized_, true)) {
    is_initializing_ = true;
    try {
      run_initializers();
    } catch (const Error& error) {
      initializer_problem_ = error.problems().front();
    }
    is_initializing_ = false;
  }
  if (initializer_problem_) throw Error(Fault::model, {*initializer_problem_});
}

// Those of every signature, so that the models of a library agree on the state that they share.
void Importer::run_initializers() {
  std::set<int32_t> initializers;
  for (const Subgraph& subgraph : model_.subgraphs) {
    for (const Operator& op : subgraph.operators) {
      if (op.name == "CALL_ONCE")
        initializers.insert(op.option(CallOnceOptions::kInitSubgraphIndex));
    }
  }

  std::vector<Node> nodes;
  GraphBuilder at(graph_, nodes, {});
  for (const int32_t subgraph : initializers) call(at, subgraph, {});
  fold(nodes);
}

// Makes constants of all that the nodes can compute.
void Importer::fold(const std::vector<Node>& nodes) {
  Evaluator evaluator(graph_);
  for (const Node& node : nodes) {
    if (!node.blocks.empty())
      throw Error(Fault::model, "the model's initializer holds a loop or a branch");
    if (node.refusal && !node.refusal->problem.message.empty()) {
      throw Error(
          Fault::model,
          fmt::format("the model's initializer cannot run: {}", node.refusal->problem.message),
          node.refusal->problem.hint);
    }
    const rt::Kernel* kernel = kernel_of(node);
    const auto is_given = [&](ValueId id) { return graph_[id].constant.has_value(); };
    if (kernel == nullptr || kernel->shape == nullptr || has_trait(node.op, rt::kEffect) ||
        op_info(node.op).macs != nullptr || !fits_signature(graph_, node, kernel->types) ||
        !std::ranges::all_of(node.inputs, is_given)) {
      continue;
    }
    std::vector<rt::Tensor> inputs;
    inputs.reserve(node.inputs.size());
    for (const ValueId id : node.inputs) inputs.push_back(tensor_of(graph_[id]));
    const std::optional<std::vector<Shape>> shapes = evaluator.shapes(node, inputs);
    if (!shapes) continue;
    for (const Shape& shape : *shapes)
      allowance_.spend(rt::dim_product(shape.count(), sizeof(float)));
    const std::optional<std::vector<Array>> results = evaluator.run(*kernel, node, inputs);
    for (size_t i = 0; results && i < results->size(); ++i) {
      graph_[node.outputs[i]].shape = (*results)[i].shape();
      graph_[node.outputs[i]].constant = (*results)[i];
    }
  }
}

rt::VariableParams Importer::variable_of(Resource& resource, ValueId first_value) {
  if (!resource.variable) {
    // A value of its own, as several variables may start from one constant.
    const ValueId first = graph_.add_constant(*graph_[first_value].constant);
    resource.variable = {static_cast<int32_t>(graph_.variables.size())};
    graph_.variables.push_back(first);
    graph_.variable_names[first] = resource.name;
    // Until simplify() has worked out what the assignments really make of it.
    graph_.inferred.variables[first] = *graph_[first].shape;
  }
  return *resource.variable;
}

}  // namespace forge::tflite
