#pragma once

#include "graph/builder.h"

// Lookup tables, for every format. A lookup's time does not grow with the table.
namespace forge {

// Keys are strings or numbers, and are equal if their bytes are. A key of numbers, like a value,
// may be a whole row.
struct LookupTable {
  ValueId keys;
  ValueId values;  // one for each key
  ValueId slots;   // the hash table, from TableIndex
};

// Of equal keys, the last counts. Constant keys are hashed at build time.
LookupTable make_table(GraphBuilder& out, ValueId keys, ValueId values);
LookupTable constant_table(GraphBuilder& out, Array keys, Array values);

// Each query's place among the keys, as an int32, or -1. So a vocabulary needs no values.
ValueId find_places(GraphBuilder& out, ValueId keys, ValueId queries);

// Each query's value. `fallback` is for those that the table lacks: one value, or one for each.
ValueId look_up(GraphBuilder& out, const LookupTable& table, ValueId queries, ValueId fallback);

// These give a new table, in a time that grows with its size. `keys` has the rank of the table's
// own. The first leaves no key twice.
LookupTable without_repeats(GraphBuilder& out, const LookupTable& table);
LookupTable without_keys(GraphBuilder& out, const LookupTable& table, ValueId keys);

// These are for a table that has no key twice. If its parts are variables that are assigned the
// new ones next, they change in place, unless strings must be replaced or removed.
LookupTable with_entries(GraphBuilder& out, const LookupTable& table, ValueId keys, ValueId values);
LookupTable without_entries(GraphBuilder& out, const LookupTable& table, ValueId keys);

}  // namespace forge
