// Making lookup tables, and reading them.
#include "runtime/kernels/string/table.h"

#include "runtime/kernels/common/operand_checks.h"
#include "runtime/kernels/common/strided_copy.h"
#include "runtime/kernels/common/string_builder.h"

namespace forge::rt {
namespace {

// TableIndex(keys) gives the slots.
template <typename Keys>
Status table_index(Context& c) {
  Tensor& slots = c.output(0);
  fill_slots(Keys(c.input(0), c.input(0)), c.input(0).shape[0], slots.as<int32_t>(),
             slots.shape[0]);
  return Status::ok;
}

// TableLookup(keys, slots, queries) gives each query's place among the keys, or -1.
template <typename Keys>
Status table_lookup(Context& c) {
  const Keys keys(c.input(0), c.input(0));
  const Keys queries(c.input(2), c.input(0));
  const Dim key_count = c.input(0).shape[0];
  const auto* slots = c.input(1).as<int32_t>();
  const Dim slot_count = c.input(1).shape[0];
  auto* places = c.output(0).as<int32_t>();
  for (Dim i = 0, count = c.output(0).count(); i < count; ++i) {
    const Dim slot = find_slot(keys, key_count, slots, slot_count, queries[i]);
    if (slot < 0) return c.malformed();
    places[i] = slots[slot];
  }
  return Status::ok;
}

// Most keys are one int64.
Status table_lookup_numbers(Context& c) {
  return entry_bytes(c.input(0)) == 8 ? table_lookup<NumberKeys<8>>(c)
                                      : table_lookup<NumberKeys<0>>(c);
}

// Calls copy(input, its row, the output's row) for each place.
template <typename Copy>
Status pick_rows(Context& c, const Copy& copy) {
  const Tensor& values = c.input(0);
  const Tensor& places = c.input(1);
  const bool has_one_default = c.input(2).count() != c.output(0).count();
  for (Dim i = 0, count = places.count(); i < count; ++i) {
    const int32_t place = places.as<int32_t>()[i];
    if (place < 0) {
      copy(c.input(2), has_one_default ? 0 : i, i);
    } else {
      FORGE_TRY(check_index(c, place, values.shape[0]));
      copy(values, place, i);
    }
  }
  return Status::ok;
}

// TablePick(values, places, default) gives the value at each place, and the default for -1. The
// default is one value, or one for each place.
Status table_pick(Context& c) {
  const size_t bytes = entry_bytes(c.input(0));
  return pick_rows(c, [&](const Tensor& from, Dim row, Dim output_row) {
    copy_row(from, row, c.output(0), output_row, bytes);
  });
}

Status table_pick_strings(Context& c) {
  const Dim length = entry_shape(c.input(0)).count();
  StringBuilder picked(c);
  FORGE_TRY(pick_rows(c, [&](const Tensor& from, Dim row, Dim /*output_row*/) {
    picked.add_range(Strings(from), dim_product(row, length), length);
  }));
  return picked.finish(0);
}

}  // namespace

Status table_index_shape(Context& c) {
  FORGE_TRY(check_keys(c, c.input(0)));
  c.output(0).shape = {slots_for(c.input(0).shape[0])};
  return Status::ok;
}

Status table_lookup_shape(Context& c) {
  FORGE_TRY(check_keys(c, c.input(0)));
  if (c.input(1).rank() != 1 || c.input(1).shape[0] > INT32_MAX) return c.malformed();
  const Shape key = entry_shape(c.input(0));
  const Shape& queries = c.input(2).shape;
  const int outer_rank = queries.rank > key.rank ? queries.rank - key.rank : 0;
  Shape query;
  query.append(queries, outer_rank, queries.rank);
  if (!may_equal(query, key)) {
    return c.fail("the table's keys have the shape {}, which {} does not end in", {key, queries});
  }
  c.output(0).shape.append(queries, 0, outer_rank);
  return Status::ok;
}

Status table_pick_shape(Context& c) {
  FORGE_TRY(require_min_rank(c, c.input(0), 1, "a table's values"));
  const Shape value = entry_shape(c.input(0));
  Shape& result = c.output(0).shape;
  result = c.input(1).shape;
  result.append(value, 0, value.rank);
  if (may_equal(c.input(2).shape, result)) return Status::ok;
  return require_shape(c, c.input(2), value, "the default value");
}

FORGE_KERNEL(TableIndex, (any), table_index<NumberKeys<0>>)
FORGE_KERNEL(TableIndex, (string), table_index<StringKeys>)
FORGE_KERNEL(TableLookup, (any), table_lookup_numbers)
FORGE_KERNEL(TableLookup, (string), table_lookup<StringKeys>)
FORGE_KERNEL(TablePick, (any), table_pick)
FORGE_STRING_KERNEL(TablePick, (string), table_pick_strings)

}  // namespace forge::rt
