#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "import/node_def_importer.h"
#include "import/tflite/convert/lite_op.h"
#include "runtime/params/variable_params.h"

namespace forge::tflite {

// What LiteRT passes around as a tensor, but forge resolves while it imports: a variable or a hash
// table. Its handle is a value of no type that never reaches the compiler.
struct Resource {
  std::string name;
  // What the initializers leave in it: a variable's first value, or a table's keys and values.
  std::vector<ValueId> contents = {};
  std::optional<rt::VariableParams> variable = {};  // set once a run uses the variable
};

// The part of a subgraph between some tensors, by their indices.
struct Cut {
  size_t subgraph;
  std::map<int32_t, ValueId> feeds;
  std::vector<int32_t> results;
};

// Turns LiteRT's operators into forge's nodes. Subgraphs are inlined as they are called.
class Importer {
 public:
  Importer(const Model& model, Allowance& allowance, Graph& graph,
           importer::NodeDefImporter import_node_def)
      : model_(model), allowance_(allowance), graph_(graph), import_node_def_(import_node_def) {}

  const Model& model() const { return model_; }
  Allowance& allowance() { return allowance_; }
  Graph& graph() { return graph_; }
  importer::NodeDefImporter node_def_importer() const { return import_node_def_; }

  // Imports what the results need, and gives their values. Ops that cannot be imported give
  // unsupported values.
  std::vector<ValueId> import(std::vector<Node>& nodes, const Cut& cut);
  std::vector<ValueId> call(GraphBuilder& at, int32_t subgraph,
                            const std::vector<ValueId>& arguments);
  // Whether flags can name the tensors that are being imported.
  bool is_outermost() const { return call_stack_.size() == 1 && !is_initializing(); }

  // Of a constant, or the first value of a variable tensor. Each is made once.
  ValueId stored_value(const Tensor& tensor);

  ValueId handle_for(const std::string& name);
  // Null for a value that is no handle.
  Resource* resource_of(ValueId value);
  // The output of an unsupported node.
  bool is_unsupported(ValueId value) {
    return graph_[value].dtype == DType::invalid && resource_of(value) == nullptr;
  }

  // Runs the subgraphs that CALL_ONCE names, at build time, unless that is done.
  void initialize();
  bool is_initializing() const { return is_initializing_; }

  // Adds the variable to the graph on first use.
  rt::VariableParams variable_of(Resource& resource, ValueId first_value);

 private:
  void run_initializers();
  void fold(const std::vector<Node>& nodes);

  const Model& model_;
  Allowance& allowance_;
  Graph& graph_;
  importer::NodeDefImporter import_node_def_;
  std::map<const Tensor*, ValueId> stored_values_;
  std::map<std::string, ValueId> handles_;
  std::map<ValueId, Resource> resources_;
  std::vector<size_t> call_stack_;
  size_t inlined_ = 0;  // operators and tensors
  bool is_initialized_ = false;
  bool is_initializing_ = false;
  std::optional<Problem> initializer_problem_;
};

// A line of the table of ops that need more than LiteOp offers: they take handles or unsupported
// values as they come, or call subgraphs. Each file in structural/ holds a family of them.
struct StructuralRule {
  std::string_view op;
  void (*import)(Importer&, LiteOp&);
};
std::span<const StructuralRule> control_rules();
std::span<const StructuralRule> resource_rules();

// Null for any other op. One rule serves all Flex ops.
const StructuralRule* find_structural_rule(const Operator& op);

// The name of the variable or the table that a VAR_HANDLE or a HASHTABLE gives. Empty for other
// ops.
std::string resource_name(const Operator& op);

}  // namespace forge::tflite
