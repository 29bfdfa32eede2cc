// Lookup tables that are filled once. The graph's initialisers are imported first, so a lookup
// finds the keys and values as ordinary tensors, which fold to constants.

#include <algorithm>

#include "import/tensorflow/convert/importer.h"

namespace forge::tensorflow {
namespace {

Handle& table_of(Importer& importer, const TfOp& op) {
  Handle* handle = importer.handle_of(op.input(0));
  if (handle == nullptr || handle->kind != Handle::Kind::table) {
    op.refuse("input 0 is not a table that is known at build time");
  }
  return *handle;
}

const std::vector<ValueId>& contents_of(Importer& importer, const TfOp& op) {
  const Handle& table = table_of(importer, op);
  for (const char* attribute : {"key_dtype", "value_dtype"}) {
    const auto* type = find_attr<TfType>(*table.node, attribute);
    if (type != nullptr && *type == kTfString) {
      op.refuse("tables of strings are unsupported",
                "look the strings up in the app, and cut the graph here with --input or --output");
    }
  }
  if (table.contents.empty()) {
    op.refuse("nothing in the graph fills this table from tensors",
              "export the model with a KeyValueTensorInitializer, and keep its initializer");
  }
  return table.contents;
}

void import_table(Importer& importer, TfOp& op) {
  op.set_output(importer.handle_for(op.node(), Handle::Kind::table));
}

void import_fill(Importer& importer, TfOp& op) {
  table_of(importer, op).contents = {importer.as_tensor(op, op.input(1)),
                                     importer.as_tensor(op, op.input(2))};
}

void import_find(Importer& importer, TfOp& op) {
  std::vector<ValueId> inputs = contents_of(importer, op);
  inputs.push_back(importer.as_tensor(op, op.input(1)));
  inputs.push_back(importer.as_tensor(op, op.input(2)));
  for (const ValueId input : inputs) {
    if (!importer.is_unsupported(input)) continue;
    op.set_output(op.emit_unsupported(inputs, {}));
    return;
  }
  const DType key_type = op.dtype(inputs[0]);
  const DType value_type = op.dtype(inputs[1]);
  if (!is_index(key_type) || op.dtype(inputs[2]) != key_type || op.dtype(inputs[3]) != value_type) {
    op.refuse("the keys must be int32 or int64, and the types must be the table's");
  }
  op.set_output(op.emit_as(value_type, Op::TableFind, inputs));
}

void import_size(Importer& importer, TfOp& op) {
  const ValueId keys = contents_of(importer, op)[0];
  op.set_output(importer.is_unsupported(keys) ? keys : op.emit_as(DType::i64, Op::Size, {keys}));
}

constexpr StructuralRule kTableRules[] = {
    {"HashTable", 0, import_table},        {"HashTableV2", 0, import_table},
    {"InitializeTable", 3, import_fill},   {"InitializeTableV2", 3, import_fill},
    {"LookupTableImport", 3, import_fill}, {"LookupTableImportV2", 3, import_fill},
    {"LookupTableFind", 3, import_find},   {"LookupTableFindV2", 3, import_find},
    {"LookupTableSize", 1, import_size},   {"LookupTableSizeV2", 1, import_size},
};

bool fills_table(const TfNode& node) {
  return node.op.starts_with("LookupTableImport") || node.op == "InitializeTable" ||
         node.op == "InitializeTableV2";
}

}  // namespace

std::span<const StructuralRule> table_rules() {
  return kTableRules;
}

std::vector<Edge> table_initializers(const TfGraph& graph, const Body& body) {
  const auto calls_filler = [&](const TfNode& node) {
    const TfFunction* function = called_function(graph, node);
    return function != nullptr && std::ranges::any_of(function->nodes, fills_table);
  };
  std::vector<Edge> initializers;
  for (int node = 0; node < body.size(); ++node) {
    const bool takes_table = body.op(body.input(node, 0).node).starts_with("HashTable");
    if (takes_table && (fills_table(body[node]) || calls_filler(body[node]))) {
      initializers.push_back({node, Edge::kControl});
    }
  }
  return initializers;
}

}  // namespace forge::tensorflow
