#include "graph/text/parser.h"

#include <fmt/format.h>

#include <algorithm>

#include "graph/builder.h"
#include "graph/sizes.h"
#include "graph/text/array_text.h"
#include "graph/text/params_text.h"
#include "runtime/params/variable_params.h"

namespace forge {
namespace {

// The parser is recursive.
constexpr int kMaxBlockDepth = 100;

// "%name", "%name: f32" or "%name: f32[?1,3]". A quantization may follow a type.
struct Declaration {
  std::string_view name;
  std::optional<DType> dtype = {};
  std::optional<Shape> shape = {};
  std::optional<Quantization> quantization = {};
};

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(text) {}

  Graph parse() {
    while (!tokens_.at_end()) parse_statement();
    return std::move(graph_);
  }

 private:
  void parse_statement() {
    if (tokens_.accept("optional")) {
      tokens_.expect("input");
      graph_.optional_inputs.push_back(parse_input());
    } else if (tokens_.accept("input")) {
      parse_input();
    } else if (tokens_.accept("const")) {
      const std::string_view name = parse_declaration().name;
      tokens_.expect("=");
      const bool is_packed = tokens_.accept("packed");
      Value& constant = graph_[bind(name, graph_.add_constant(parse_array(tokens_)))];
      constant.is_packed = is_packed;
      constant.quantization = parse_quantization(tokens_);
    } else if (tokens_.accept("variable")) {
      graph_.variables.push_back(parse_operand());
    } else if (tokens_.accept("prepare")) {
      parse_prepare();
    } else if (tokens_.accept("output")) {
      const std::string_view name = tokens_.peek();
      graph_.main.results.push_back(parse_operand());
      graph_.output_names.push_back(parse_port_name(name));
      if (const std::optional<Quantization> quantization = parse_quantization(tokens_)) {
        graph_.output_quantization[graph_.output_names.back()] = *quantization;
      }
    } else {
      parse_node(graph_.main);
    }
  }

  ValueId parse_input() {
    const Declaration input = parse_declaration();
    if (!input.dtype) tokens_.fail(fmt::format("{} needs a type", input.name));
    const std::string name = parse_port_name(input.name);
    if (input.quantization) graph_.input_quantization[name] = *input.quantization;
    return declare(input, graph_.add_input(name, *input.dtype, input.shape));
  }

  // Without one, a port is named as its value is.
  std::string parse_port_name(std::string_view value_name) {
    return tokens_.peek().starts_with('"') ? tokens_.string() : std::string(value_name.substr(1));
  }

  // What it computes stays in view, as that of no other block does.
  void parse_prepare() {
    const size_t first = graph_.values.size();
    graph_.prepare = parse_block();
    for (size_t id = first; id < graph_.values.size(); ++id) {
      graph_.values[id].is_prepared = !graph_.values[id].constant;
    }
  }

  Block parse_inner_block() {
    if (++depth_ > kMaxBlockDepth) tokens_.fail("the blocks lie too deep");
    const size_t outer_names = names_in_view_.size();
    Block block = parse_block();
    for (; names_in_view_.size() > outer_names; names_in_view_.pop_back()) {
      values_.erase(names_in_view_.back());
    }
    --depth_;
    return block;
  }

  Block parse_block() {
    Block block;
    tokens_.expect("(");
    tokens_.list_until(")", [&] {
      const Declaration param = parse_declaration();
      if (!param.dtype) tokens_.fail(fmt::format("{} needs a type", param.name));
      block.params.push_back(declare(param, graph_.add_value(*param.dtype, param.shape)));
    });
    tokens_.expect("{");
    while (!tokens_.accept("yield")) parse_node(block);
    block.results = parse_operands();
    tokens_.expect("}");
    return block;
  }

  void parse_node(Block& block) {
    std::vector<Declaration> outputs;
    if (tokens_.peek().starts_with('%')) {
      tokens_.list_until("=", [&] { outputs.push_back(parse_declaration()); });
    }
    Node node;
    node.op = parse_op();
    std::optional<DType> kernel_type;
    if (tokens_.accept("<")) {
      kernel_type = parse_type_tag(tokens_);
      tokens_.expect(">");
    }
    node.inputs = parse_operands();
    if (node.op == Op::unsupported) {
      node.refusal = std::make_shared<const Refusal>(Refusal{{tokens_.string(), {}}});
    } else if (tokens_.peek() == "{") {
      node.params = parse_params(node.op, tokens_);
    }
    node.origin = {outputs.empty() ? "" : std::string(outputs[0].name.substr(1)),
                   std::string(name_of(node.op))};
    if (tokens_.accept("from")) {
      node.origin.op = tokens_.string();
      node.origin.name = tokens_.string();
    }
    if (tokens_.accept("warning")) node.origin.warning = tokens_.string();
    while (tokens_.accept("block")) node.blocks.push_back(parse_inner_block());
    if (reads_variable(node) || node.op == Op::AssignVariable) {
      const auto index = static_cast<size_t>(node.params.as<rt::VariableParams>().index);
      if (index >= graph_.variables.size()) tokens_.fail("no such variable is declared");
    }
    node.type = kernel_type.value_or(usual_kernel_type(graph_, node));
    check_blocks(node, outputs.size());

    for (const Declaration& output : outputs) {
      const DType dtype = output.dtype ? *output.dtype : next_output_type(node, output.name);
      node.outputs.push_back(declare(output, graph_.add_value(dtype)));
    }
    GraphBuilder(graph_, block.nodes, node.origin).append(node);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].shape) graph_[node.outputs[i]].shape = outputs[i].shape;
    }
  }

  Op parse_op() {
    const std::string_view name = tokens_.take();
    if (name == name_of(Op::unsupported)) return Op::unsupported;
    const std::optional<Op> op = find_op(name);
    if (!op) tokens_.fail(fmt::format("unknown op '{}'", name));
    return *op;
  }

  void check_blocks(const Node& node, size_t outputs) const {
    const auto has_sizes = [](const Block& block, size_t params, size_t results) {
      return block.params.size() == params && block.results.size() == results;
    };
    bool fits = node.blocks.empty();
    if (node.op == Op::While) {
      fits = node.inputs.size() == outputs && node.blocks.size() == 2 &&
             has_sizes(node.blocks[0], outputs, 1) && has_sizes(node.blocks[1], outputs, outputs);
    } else if (node.op == Op::Case) {
      const size_t params = node.type == DType::f16 ? 1 : 0;  // see rt::PlannedBlock
      fits = node.inputs.size() == 1 && !node.blocks.empty() &&
             std::ranges::all_of(node.blocks, [&](const Block& block) {
               return has_sizes(block, params, outputs);
             });
    }
    if (!fits) tokens_.fail(fmt::format("the blocks do not fit this {}", name_of(node.op)));
  }

  // For an output whose text gives none.
  DType next_output_type(const Node& node, std::string_view name) const {
    if (!node.blocks.empty()) return graph_[node.blocks.back().results[node.outputs.size()]].dtype;
    std::string letters = op_info(node.op).signature.letters;
    letters.erase(0, letters.find('>') + 1);
    std::erase(letters, '*');
    const char letter =
        letters.empty() ? '?' : letters[std::min(node.outputs.size(), letters.size() - 1)];
    if (letter == 'T' || letter == 'V') return node.type;
    if (letter == 'n') return DType::i32;
    const size_t dtype = std::string_view(rt::kTypeLetters).find(letter);
    if (dtype == std::string_view::npos) tokens_.fail(fmt::format("{} needs a type", name));
    return static_cast<DType>(dtype);
  }

  std::vector<ValueId> parse_operands() {
    std::vector<ValueId> values;
    tokens_.expect("(");
    tokens_.list_until(")", [&] { values.push_back(parse_operand()); });
    return values;
  }

  ValueId parse_operand() {
    if (!tokens_.peek().starts_with('%')) return graph_.add_constant(parse_array(tokens_));
    const std::string_view name = tokens_.take();
    if (!values_.contains(name)) tokens_.fail(fmt::format("{} is not defined here", name));
    return values_.at(name);
  }

  Declaration parse_declaration() {
    Declaration declared{tokens_.take()};
    if (!declared.name.starts_with('%'))
      tokens_.fail(fmt::format("expected a %name, not '{}'", declared.name));
    if (!tokens_.accept(":")) return declared;
    declared.dtype = parse_type_tag(tokens_);
    if (tokens_.accept("[")) declared.shape = parse_shape();
    declared.quantization = parse_quantization(tokens_);
    return declared;
  }

  // After the opening bracket.
  std::optional<Shape> parse_shape() {
    if (tokens_.accept("*")) {
      tokens_.expect("]");
      return std::nullopt;
    }
    Shape shape;
    tokens_.list_until("]", [&] { shape.push(parse_dim()); });
    if (shape.too_many_dims) tokens_.fail(fmt::format("more than {} axes", rt::kMaxRank));
    return shape;
  }

  // Each "?" is a size of its own. "?name" is one size wherever it stands.
  Dim parse_dim() {
    if (!tokens_.peek().starts_with('?')) {
      const int64_t size = tokens_.integer();
      if (size < 0) tokens_.fail("a size is negative");
      return size;
    }
    const std::string_view name = tokens_.take();
    if (name == "?" || !dims_.contains(name))
      dims_[name] = name_free_dims(graph_, {rt::kFreeDim})[0];
    return dims_[name];
  }

  ValueId declare(const Declaration& declared, ValueId id) {
    graph_[id].quantization = declared.quantization;
    return bind(declared.name, id);
  }

  ValueId bind(std::string_view name, ValueId id) {
    if (!values_.emplace(name, id).second) tokens_.fail(fmt::format("{} is defined twice", name));
    names_in_view_.push_back(name);
    return id;
  }

  Tokens tokens_;
  Graph graph_;
  std::map<std::string_view, ValueId> values_;
  std::vector<std::string_view> names_in_view_;
  std::map<std::string_view, Dim> dims_;
  int depth_ = 0;
};

}  // namespace

Graph parse_graph(std::string_view text) {
  return Parser(text).parse();
}

}  // namespace forge
