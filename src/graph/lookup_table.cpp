#include "graph/lookup_table.h"

namespace forge {
namespace {

ValueId index_keys(GraphBuilder& out, ValueId keys) {
  return out.emit_as(DType::i32, Op::TableIndex, {keys});
}

// A node of that op, on the table's parts and then the given values.
LookupTable changed(GraphBuilder& out, Op op, const LookupTable& table,
                    std::vector<ValueId> given) {
  given.insert(given.begin(), {table.keys, table.values, table.slots});
  const DType key_type = out.dtype(table.keys);
  const std::vector<ValueId> parts = out.emit_node(op, key_type, std::move(given),
                                                   {key_type, out.dtype(table.values), DType::i32});
  return {parts[0], parts[1], parts[2]};
}

}  // namespace

LookupTable make_table(GraphBuilder& out, ValueId keys, ValueId values) {
  return {keys, values, index_keys(out, keys)};
}

LookupTable constant_table(GraphBuilder& out, Array keys, Array values) {
  const ValueId key_value = out.constant(std::move(keys));
  return make_table(out, key_value, out.constant(std::move(values)));
}

ValueId find_places(GraphBuilder& out, ValueId keys, ValueId queries) {
  return out.emit_as(DType::i32, Op::TableLookup, {keys, index_keys(out, keys), queries});
}

ValueId look_up(GraphBuilder& out, const LookupTable& table, ValueId queries, ValueId fallback) {
  const ValueId places =
      out.emit_as(DType::i32, Op::TableLookup, {table.keys, table.slots, queries});
  return out.emit(Op::TablePick, {table.values, places, fallback});
}

LookupTable without_repeats(GraphBuilder& out, const LookupTable& table) {
  const DType key_type = out.dtype(table.keys);
  const ValueId keys = out.emit_node(Op::Unique, key_type, {table.keys, out.ints({0})},
                                     {key_type, DType::i32, DType::i32})[0];
  const ValueId places = out.emit_as(DType::i32, Op::TableLookup, {table.keys, table.slots, keys});
  const ValueId zero = out.scalar(DType::i32, 0);
  return make_table(out, keys, out.emit(Op::Gather, {table.values, places, zero}));
}

LookupTable with_entries(GraphBuilder& out, const LookupTable& table, ValueId keys,
                         ValueId values) {
  if (out.dtype(values) != DType::string)
    return changed(out, Op::TableInsert, table, {keys, values});
  const ValueId zero = out.scalar(DType::i32, 0);
  const ValueId all_keys = out.emit(Op::Concat, {table.keys, keys, zero});
  const ValueId all_values = out.emit(Op::Concat, {table.values, values, zero});
  return without_repeats(out, make_table(out, all_keys, all_values));
}

LookupTable without_entries(GraphBuilder& out, const LookupTable& table, ValueId keys) {
  const bool has_strings =
      out.dtype(keys) == DType::string || out.dtype(table.values) == DType::string;
  return has_strings ? without_keys(out, table, keys)
                     : changed(out, Op::TableRemove, table, {keys});
}

LookupTable without_keys(GraphBuilder& out, const LookupTable& table, ValueId keys) {
  const ValueId zero = out.scalar(DType::i32, 0);
  const ValueId stays =
      out.emit_as(DType::boolean, Op::Less, {find_places(out, keys, table.keys), zero});
  const ValueId kept = out.reshape(out.emit_as(DType::i64, Op::Where, {stays}), {-1});
  const ValueId kept_keys = out.emit(Op::Gather, {table.keys, kept, zero});
  return make_table(out, kept_keys, out.emit(Op::Gather, {table.values, kept, zero}));
}

}  // namespace forge
