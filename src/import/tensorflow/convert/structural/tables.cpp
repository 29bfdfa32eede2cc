// Lookup tables. The graph's initialisers are imported first, so a lookup finds a table's keys and
// values as ordinary tensors, which fold to constants. A mutable table is three variables, which
// become constants too if no live node changes it.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "graph/evaluator.h"
#include "graph/lookup_table.h"
#include "graph/text_ops.h"
#include "import/tensorflow/convert/importer.h"
#include "runtime/params/variable_params.h"

namespace forge::tensorflow {
namespace {

// The table that a node takes as an input.
class TableInput {
 public:
  TableInput(Importer& importer, TfOp& op, size_t input = 0)
      : importer_(importer),
        op_(op),
        handle_(handle_of(importer, op, input)),
        creator_(op, *handle_.node, {}, DType::invalid, Op::unsupported) {}

  bool is_mutable() const { return handle_.node->op.starts_with("Mutable"); }
  bool is_dense() const { return handle_.node->op.starts_with("MutableDense"); }
  DType key_type() const { return creator_.type_attr("key_dtype"); }
  DType value_type() const { return creator_.type_attr("value_dtype"); }

  // What the table holds at this node.
  LookupTable read() {
    if (handle_.problem) throw Error(Fault::model, {*handle_.problem});
    if (!is_mutable()) return fixed_contents();
    if (!handle_.contents) handle_.contents = first_contents();
    if (importer_.is_initializing()) return *handle_.contents;
    std::array<ValueId, kParts> parts{};
    for (int32_t i = 0; i < kParts; ++i) {
      const rt::VariableParams params = variable(i);
      const DType type = op_.dtype(op_.graph().variables[params.index]);
      parts[i] = op_.emit_node(Op::ReadVariable, type, {}, {type}, params)[0];
    }
    return {parts[0], parts[1], parts[2]};
  }

  // Runs `change`, which makes a mutable table's next contents from its present ones.
  template <typename Change>
  void update(const Change& change) {
    const LookupTable before = read();
    if (importer_.is_initializing()) {
      handle_.contents = computed_now([&](GraphBuilder& out) { return change(out, before); });
      return;
    }
    int32_t i = 0;
    for (const ValueId part : parts_of_table(change(op_, before))) {
      op_.emit_node(Op::AssignVariable, op_.dtype(part), {part}, {}, variable(i++));
    }
  }

  // Replaces the contents. A table that cannot change keeps what it is given first.
  void fill(ValueId keys, ValueId values) {
    if (is_mutable()) {
      update([&](GraphBuilder& out, const LookupTable& /*before*/) {
        return without_repeats(out, imported(out, keys, values));
      });
    } else if (handle_.entries.empty()) {
      handle_.entries = {keys, values};
    }
  }

  // A table whose initialiser cannot be imported is refused only where it is used.
  template <typename Import>
  void noting_failure(const Import& import) {
    if (is_mutable() && !importer_.is_initializing()) return import();
    try {
      import();
    } catch (const Error& error) {
      if (handle_.entries.empty()) handle_.problem = error.problems().front();
    }
  }

  // The node's input, which must have that type.
  ValueId tensor(size_t input, DType type) {
    const ValueId value = importer_.as_tensor(op_, op_.input(input));
    if (op_.dtype(value) == type || importer_.is_unsupported(value)) return value;
    op_.refuse(fmt::format("input {} must be {}, as in the table, not {}", input,
                           rt::dtype_name(type), rt::dtype_name(op_.dtype(value))));
  }

  // These give a tensor of keys, or of values, one leading axis.
  ValueId key_rows(GraphBuilder& out, ValueId keys) const { return rows(out, keys, key_shape()); }
  ValueId value_rows(GraphBuilder& out, ValueId values) const {
    return rows(out, values, value_shape());
  }

 private:
  static constexpr int32_t kParts = 3;

  static std::array<ValueId, kParts> parts_of_table(const LookupTable& table) {
    return {table.keys, table.values, table.slots};
  }

  static Handle& handle_of(Importer& importer, const TfOp& op, size_t input) {
    Handle* handle = importer.handle_of(op.input(input));
    if (handle == nullptr || handle->kind != Handle::Kind::table) {
      op.refuse(fmt::format("input {} is not a table that is known at build time", input));
    }
    return *handle;
  }

  static ValueId rows(GraphBuilder& out, ValueId tensor, const Shape& entry) {
    std::vector<int64_t> dims = {-1};
    dims.insert(dims.end(), entry.begin(), entry.end());
    return out.reshape(tensor, dims);
  }

  Shape key_shape() const {
    return is_dense() ? op_.graph()[handle_.reserved_keys.at(0)].constant->shape() : Shape{};
  }

  Shape value_shape() const {
    const auto* declared = creator_.find<TfShape>("value_shape");
    const std::optional<Shape> shape = declared != nullptr ? to_shape(*declared) : Shape{};
    if (!shape || shape->rank > 1 || !shape->is_known()) {
      op_.refuse("a table's values must be scalars, or vectors of one length");
    }
    return *shape;
  }

  // A dense table is saved and imported as its buckets, some of which hold no entry.
  LookupTable imported(GraphBuilder& out, ValueId keys, ValueId values) const {
    const ValueId listed_keys = key_rows(out, keys);
    LookupTable table = make_table(out, listed_keys, value_rows(out, values));
    for (const ValueId key : handle_.reserved_keys) {
      table = without_keys(out, table, key_rows(out, key));
    }
    return table;
  }

  // Each use hashes the keys, and the compiler merges those nodes.
  LookupTable fixed_contents() {
    if (handle_.entries.empty()) {
      op_.refuse("nothing in the graph fills this table",
                 "export the model as a SavedModel, or keep the table's initializer in the graph");
    }
    for (const ValueId side : handle_.entries) {
      if (importer_.is_unsupported(side)) return {side, side, side};
    }
    return imported(op_, handle_.entries[0], handle_.entries[1]);
  }

  LookupTable first_contents() {
    const auto none = [](DType type) { return Array(type, {0}, std::string()); };
    const TableEntries entries = importer_.saved_table(*handle_.node)
                                     .value_or(TableEntries{none(key_type()), none(value_type())});
    if (entries.keys.dtype() != key_type() || entries.values.dtype() != value_type()) {
      op_.refuse("the checkpoint has other types for this table",
                 "pass --checkpoint the one that was saved from this graph");
    }
    return computed_now([&](GraphBuilder& out) {
      const ValueId keys = out.constant(entries.keys);
      return imported(out, keys, out.constant(entries.values));
    });
  }

  // A variable's first value must be a constant.
  template <typename Build>
  LookupTable computed_now(const Build& build) {
    std::vector<Node> nodes;
    GraphBuilder out(op_.graph(), nodes, op_.origin());
    const LookupTable table = build(out);
    if (const auto failure = evaluate_in_place(op_.graph(), nodes)) {
      op_.refuse("the table's first contents cannot be computed at build time: " + *failure,
                 "fill the table from constants, or before the model is saved");
    }
    return table;
  }

  rt::VariableParams variable(int32_t part) {
    Graph& graph = op_.graph();
    if (!handle_.variable_index) {
      handle_.variable_index = static_cast<int32_t>(graph.variables.size());
      for (const ValueId contents : parts_of_table(*handle_.contents)) {
        const ValueId first = op_.constant(*graph[contents].constant);
        graph.variable_names[first] = fmt::format("{}:{}", resource_name(*handle_.node),
                                                  graph.variables.size() - *handle_.variable_index);
        graph.variables.push_back(first);
        Shape& shape = graph.inferred.variables[first] = *graph[first].shape;
        shape[0] = rt::kFreeDim;
      }
    }
    return {*handle_.variable_index + part};
  }

  Importer& importer_;
  TfOp& op_;
  Handle& handle_;
  TfOp creator_;  // for its attributes
};

bool any_is_unsupported(Importer& importer, const std::vector<ValueId>& values) {
  return std::ranges::any_of(values, [&](ValueId id) { return importer.is_unsupported(id); });
}

// If any value is unsupported, the node is too, and this is true.
bool passes_refusal_on(Importer& importer, TfOp& op, const std::vector<ValueId>& values) {
  if (!any_is_unsupported(importer, values)) return false;
  op.set_output(op.emit_unsupported(values, {}));
  return true;
}

void import_table(Importer& importer, TfOp& op) {
  op.set_output(importer.handle_for(op.node(), Handle::Kind::table));
}

// Its inputs are the keys that mark an empty bucket and a deleted one.
void import_dense_table(Importer& importer, TfOp& op) {
  for (const ValueId key : op.inputs()) {
    if (!op.graph()[key].constant || op.graph()[key].constant->shape().rank > 1) {
      op.refuse("the empty key and the deleted key must be constant scalars or vectors");
    }
  }
  import_table(importer, op);
  importer.handle_of(op.outputs()[0])->reserved_keys = op.inputs();
}

// Imports a node that changes a table, given its keys and then any values.
template <typename Change>
void import_change(Importer& importer, TfOp& op, const Change& change) {
  TableInput table(importer, op);
  table.noting_failure([&] {
    std::vector<ValueId> given = {table.tensor(1, table.key_type())};
    if (op.inputs().size() > 2) given.push_back(table.tensor(2, table.value_type()));
    if (table.is_mutable() && any_is_unsupported(importer, given)) {
      op.emit_unsupported(given, {.problem = {}, .has_effect = true});
    } else {
      change(table, given.front(), given.back());
    }
  });
}

void require_mutable(const TfOp& op, const TableInput& table) {
  if (!table.is_mutable()) op.refuse("the table is a HashTable, which cannot be changed");
}

void import_fill(Importer& importer, TfOp& op) {
  import_change(importer, op,
                [](TableInput& table, ValueId keys, ValueId values) { table.fill(keys, values); });
}

void import_insert(Importer& importer, TfOp& op) {
  require_mutable(op, TableInput(importer, op));
  import_change(importer, op, [](TableInput& table, ValueId keys, ValueId values) {
    table.update([&](GraphBuilder& out, const LookupTable& before) {
      const ValueId listed_keys = table.key_rows(out, keys);
      return with_entries(out, before, listed_keys, table.value_rows(out, values));
    });
  });
}

void import_remove(Importer& importer, TfOp& op) {
  require_mutable(op, TableInput(importer, op));
  import_change(importer, op, [](TableInput& table, ValueId keys, ValueId /*values*/) {
    table.update([&](GraphBuilder& out, const LookupTable& before) {
      return without_entries(out, before, table.key_rows(out, keys));
    });
  });
}

void import_fill_from_file(Importer& importer, TfOp& op) {
  TableInput table(importer, op);
  table.noting_failure([&] {
    const std::optional<Array>& path = op.graph()[table.tensor(1, DType::string)].constant;
    if (!path || path->count() != 1) {
      op.refuse("the name of the table's file is not known at build time",
                "export the model as a SavedModel, which copies the file into its assets");
    }
    const std::string delimiter = op.text("delimiter", "\t");
    if (delimiter.size() != 1) op.refuse("the delimiter of a table's file must be one byte");
    const TableFileLayout layout = {{table.key_type(), op.integer("key_index")},
                                    {table.value_type(), op.integer("value_index")},
                                    delimiter[0],
                                    op.integer("vocab_size", -1),
                                    op.integer("offset", 0)};
    const std::string name(path->bytes());
    TableEntries entries = parse_table_file(importer.asset(name), layout, name);
    const ValueId keys = op.constant(std::move(entries.keys));
    table.fill(keys, op.constant(std::move(entries.values)));
  });
}

void import_find(Importer& importer, TfOp& op) {
  TableInput table(importer, op);
  const LookupTable contents = table.read();
  const ValueId queries = table.tensor(1, table.key_type());
  const ValueId fallback = table.tensor(2, table.value_type());
  if (passes_refusal_on(importer, op, {contents.keys, queries, fallback})) return;
  op.set_output(look_up(op, contents, queries, fallback));
}

// A fixed table may have been given a key twice.
std::optional<LookupTable> distinct_entries(Importer& importer, TfOp& op) {
  TableInput table(importer, op);
  const LookupTable contents = table.read();
  if (passes_refusal_on(importer, op, {contents.keys})) return std::nullopt;
  return table.is_mutable() ? contents : without_repeats(op, contents);
}

void import_size(Importer& importer, TfOp& op) {
  const std::optional<LookupTable> table = distinct_entries(importer, op);
  if (!table) return;
  const ValueId dims = op.emit_as(DType::i64, Op::Shape, {table->keys});
  const ValueId zero = op.scalar(DType::i32, 0);
  op.set_output(op.emit(Op::Gather, {dims, zero, zero}));
}

// TensorFlow promises no order. A dense table gives its buckets as matrices, here with none empty.
void import_export(Importer& importer, TfOp& op) {
  const std::optional<LookupTable> table = distinct_entries(importer, op);
  if (!table) return;
  std::vector<ValueId> outputs = {table->keys, table->values};
  for (ValueId& output : outputs) {
    const bool is_vector = op.shape(output) && op.shape(output)->rank == 1;
    if (is_vector && TableInput(importer, op).is_dense()) output = op.reshape(output, {-1, 1});
  }
  op.set_outputs(outputs);
}

// TensorFlow Text's tokenizer, whose vocabulary is a table.
void import_wordpiece(Importer& importer, TfOp& op) {
  TableInput table(importer, op, 1);
  const LookupTable vocabulary = table.read();
  const ValueId words = table.tensor(0, DType::string);
  if (passes_refusal_on(importer, op, {vocabulary.keys, words})) return;
  if (table.key_type() != DType::string || table.value_type() != DType::i64) {
    op.refuse("its vocabulary must map strings to int64");
  }
  const rt::WordpieceParams params = {
      op.int32("max_bytes_per_word"), op.int32("max_chars_per_token", 0),
      op.flag("use_unknown_token"), op.flag("split_unknown_characters", false)};
  std::vector<ValueId> outputs =
      emit_tokenizer(op, Op::Wordpiece,
                     {words, vocabulary.keys, vocabulary.values, vocabulary.slots,
                      string_constant(op, op.text("suffix_indicator")),
                      string_constant(op, op.text("unknown_token"))},
                     params);
  if (op.choice("output_row_partition_type", {"row_lengths", "row_splits"}) == 0) {
    const ValueId rows = op.reshape(op.emit_as(DType::i32, Op::Size, {words}), {1});
    const ValueId ends = op.emit(Op::Slice, {outputs[1], op.ints({1}), rows});
    outputs[1] = op.emit(Op::Sub, {ends, op.emit(Op::Slice, {outputs[1], op.ints({0}), rows})});
  }
  op.set_outputs(outputs);
}

constexpr StructuralRule kTableRules[] = {
    {"HashTable", 0, import_table},
    {"HashTableV2", 0, import_table},
    {"MutableHashTable", 0, import_table},
    {"MutableHashTableV2", 0, import_table},
    {"MutableHashTableOfTensors", 0, import_table},
    {"MutableHashTableOfTensorsV2", 0, import_table},
    {"MutableDenseHashTableV2", 2, import_dense_table},
    {"InitializeTable", 3, import_fill},
    {"InitializeTableV2", 3, import_fill},
    {"InitializeTableFromTextFile", 2, import_fill_from_file},
    {"InitializeTableFromTextFileV2", 2, import_fill_from_file},
    {"LookupTableImport", 3, import_fill},
    {"LookupTableImportV2", 3, import_fill},
    {"LookupTableInsert", 3, import_insert},
    {"LookupTableInsertV2", 3, import_insert},
    {"LookupTableRemoveV2", 2, import_remove},
    {"LookupTableFind", 3, import_find},
    {"LookupTableFindV2", 3, import_find},
    {"LookupTableSize", 1, import_size},
    {"LookupTableSizeV2", 1, import_size},
    {"LookupTableExport", 1, import_export},
    {"LookupTableExportV2", 1, import_export},
    {"WordpieceTokenizeWithOffsets", 2, import_wordpiece},
};

}  // namespace

std::span<const StructuralRule> table_rules() {
  return kTableRules;
}

}  // namespace forge::tensorflow
