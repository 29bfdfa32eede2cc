#include "graph/text/printer.h"

#include <fmt/format.h>

#include <algorithm>

#include "graph/text/array_text.h"
#include "graph/text/params_text.h"
#include "support/text.h"

namespace forge {
namespace {

// A constant with more elements gets a line and a name.
constexpr Dim kMaxInlineElements = 8;

class Printer {
 public:
  Printer(const Graph& graph, const PrintOptions& options) : graph_(graph), options_(options) {}

  std::string print() {
    for (size_t i = 0; i < graph_.main.params.size(); ++i) {
      const ValueId input = graph_.main.params[i];
      const bool is_optional = std::ranges::count(graph_.optional_inputs, input) > 0;
      head_ += fmt::format("{}input {} {}\n", is_optional ? "optional " : "", define(input),
                           quote(graph_.input_names[i]));
    }
    for (const ValueId first_value : graph_.variables) {
      const std::string value = use(first_value);
      head_ += fmt::format("variable {}\n", value);
    }
    if (!graph_.prepare.nodes.empty() || !graph_.prepare.params.empty()) {
      text_ += "prepare";
      print_block(graph_.prepare, "");
      text_ += '\n';
    }
    for (const Node& node : graph_.main.nodes) print_node(node, "");
    for (size_t i = 0; i < graph_.main.results.size(); ++i) {
      const std::string& output = graph_.output_names[i];
      text_ += fmt::format("output {} {}", use(graph_.main.results[i]), quote(output));
      if (graph_.output_quantization.contains(output)) {
        text_ += print_quantization(graph_.output_quantization.at(output), options_.max_elements);
      }
      text_ += '\n';
    }
    return head_ + text_;
  }

 private:
  // Values and free dimensions are numbered as they appear, so equal graphs give equal text.
  std::string name(ValueId id) {
    return fmt::format("%{}", numbers_.try_emplace(id, numbers_.size()).first->second);
  }

  std::string dim_text(Dim dim) {
    if (rt::is_known(dim)) return fmt::to_string(dim);
    if (dim == rt::kFreeDim) return "?";
    return fmt::format("?{}", dim_numbers_.try_emplace(dim, dim_numbers_.size() + 1).first->second);
  }

  std::string quantization_of(ValueId id) const {
    return print_quantization(graph_[id].quantization, options_.max_elements);
  }

  std::string define(ValueId id) {
    const Value& value = graph_[id];
    const std::string start = fmt::format("{}: {}", name(id), type_tag(value.dtype));
    if (!value.shape) return start + "[*]" + quantization_of(id);
    std::vector<std::string> dims;
    for (const Dim dim : *value.shape) dims.push_back(dim_text(dim));
    return fmt::format("{}[{}]{}", start, join(dims, ","), quantization_of(id));
  }

  std::string use(ValueId id) {
    const std::optional<Array>& constant = graph_[id].constant;
    if (!constant || numbers_.contains(id)) return name(id);
    if (constant->count() <= kMaxInlineElements && !graph_[id].quantization) {
      return print_array(*constant, kMaxInlineElements);
    }
    head_ += fmt::format("const {} = {}{}{}\n", name(id), graph_[id].is_packed ? "packed " : "",
                         print_array(*constant, options_.max_elements), quantization_of(id));
    return name(id);
  }

  std::string list(const std::vector<ValueId>& values,
                   std::string (Printer::*print_value)(ValueId)) {
    std::vector<std::string> items;
    items.reserve(values.size());
    for (const ValueId id : values) items.push_back((this->*print_value)(id));
    return join(items, ", ");
  }

  void print_node(const Node& node, const std::string& indent) {
    const std::string inputs = list(node.inputs, &Printer::use);
    text_ += indent;
    if (!node.outputs.empty()) text_ += list(node.outputs, &Printer::define) + " = ";
    text_ += name_of(node.op);
    if (node.type != usual_kernel_type(graph_, node))
      text_ += fmt::format("<{}>", type_tag(node.type));
    text_ += fmt::format("({})", inputs);
    if (node.refusal) {
      text_ += ' ' + quote(node.refusal->problem.message);
    } else if (const std::string params = print_params(node.op, node.params); !params.empty()) {
      text_ += ' ' + params;
    }
    if (options_.shows_origins) {
      text_ += fmt::format(" from {} {}", quote(node.origin.op), quote(node.origin.name));
    }
    if (!node.origin.warning.empty()) text_ += " warning " + quote(node.origin.warning);
    for (const Block& block : node.blocks) {
      text_ += " block";
      print_block(block, indent);
    }
    text_ += '\n';
  }

  void print_block(const Block& block, const std::string& indent) {
    text_ += fmt::format("({}) {{\n", list(block.params, &Printer::define));
    for (const Node& node : block.nodes) print_node(node, indent + "  ");
    text_ += fmt::format("{0}  yield({1})\n{0}}}", indent, list(block.results, &Printer::use));
  }

  const Graph& graph_;
  const PrintOptions& options_;
  std::string head_;  // inputs, constants and variables
  std::string text_;
  std::unordered_map<ValueId, size_t> numbers_;
  std::unordered_map<Dim, size_t> dim_numbers_;
};

}  // namespace

std::string print_graph(const Graph& graph, const PrintOptions& options) {
  return Printer(graph, options).print();
}

}  // namespace forge
