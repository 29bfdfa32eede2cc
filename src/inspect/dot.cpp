#include "inspect/dot.h"

#include <fmt/format.h>

#include <unordered_map>

#include "compiler/passes.h"

namespace forge::inspect {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return result;
}

class Drawing {
 public:
  Drawing(const Graph& graph, Stage stage) : graph_(graph), stage_(stage) {}

  std::string draw() {
    for (size_t i = 0; i < graph_.main.params.size(); ++i) {
      sources_[graph_.main.params[i]] = add_box("input", graph_.input_names[i], "shape=oval");
    }
    draw_nodes(graph_.prepare);
    draw_nodes(graph_.main);
    for (size_t i = 0; i < graph_.main.results.size(); ++i) {
      connect({graph_.main.results[i]}, add_box("output", graph_.output_names[i], "shape=oval"));
    }
    // An edge inside a cluster would pull its other end in too, so all come last.
    return "digraph model {\n" + boxes_ + edges_ + "}\n";
  }

 private:
  int add_box(std::string_view kind, std::string_view name, std::string_view style) {
    boxes_ += fmt::format("  n{} [label=\"{}\\n{}\" {}];\n", box_count_, escaped(kind),
                          escaped(name), style);
    return box_count_++;
  }

  void connect(const std::vector<ValueId>& values, int box) {
    for (const ValueId id : values) {
      const auto source = sources_.find(id);
      if (source == sources_.end()) continue;
      const std::string shape = graph_[id].shape ? ' ' + to_string(graph_[id].shape) : "";
      edges_ += fmt::format("  n{} -> n{} [label=\"{}{}\"];\n", source->second, box,
                            rt::dtype_name(graph_[id].dtype), shape);
    }
  }

  void draw_nodes(const Block& block) {
    for (const Node& node : block.nodes) {
      const bool by_kernel = stage_ == Stage::compiled || !node.blocks.empty();
      const bool at_fault = node.refusal && !node.refusal->problem.message.empty();
      const int box = add_box(by_kernel ? std::string(name_of(node.op)) : node.origin.op,
                              node.origin.name, at_fault ? "shape=box color=red" : "shape=box");
      connect(node.inputs, box);
      for (const Block& inner : node.blocks) {
        for (const ValueId param : inner.params) sources_[param] = box;
        boxes_ += fmt::format("  subgraph cluster_{} {{\n", cluster_count_++);
        draw_nodes(inner);
        boxes_ += "  }\n";
        connect(inner.results, box);
      }
      for (const ValueId output : node.outputs) sources_[output] = box;
    }
  }

  const Graph& graph_;
  Stage stage_;
  std::unordered_map<ValueId, int> sources_;
  std::string boxes_;
  std::string edges_;
  int box_count_ = 0;
  int cluster_count_ = 0;
};

}  // namespace

std::string to_dot(Graph graph, Stage stage, const compiler::Options& options) {
  if (stage == Stage::compiled) {
    compiler::lower(graph, options);
  } else {
    compiler::prune(graph);
  }
  return Drawing(graph, stage).draw();
}

std::string lowered_to_dot(const Graph& graph) {
  return Drawing(graph, Stage::compiled).draw();
}

}  // namespace forge::inspect
