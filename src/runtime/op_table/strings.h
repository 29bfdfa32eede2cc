// Strings as data, and lookup tables. See runtime/op_table.h.
// clang-format off

// What graph/string_moves.h makes of the ops that move or compare strings

FORGE_OP(StringPositions, "string, string... -> i32, i32...", NoParams, numbering_shape,
         kFreeDims | kShapeOnly, linear)
FORGE_KERNELS(StringPositions, "string/numbering", any)
FORGE_OP(StringIds, "string, string... -> i32, i32...", NoParams, numbering_shape, kFreeDims,
         linear)
FORGE_KERNELS(StringIds, "string/numbering", any)
FORGE_OP(StringTake, "index, string, string... -> string", NoParams, same_shape, kFreeDims, linear)
FORGE_KERNELS(StringTake, "string/numbering", any)

// A step that does nothing, in each model with an input or an output of strings whose rank may be
// above 0. A library holds extras/string_ports.cpp if it holds this kernel, so one that could not
// pass those strings refuses the Program.
FORGE_OP(StringPorts, "->", NoParams, no_outputs, 0, linear)
FORGE_KERNELS(StringPorts, "string/ports", any)

// The parts of graph/lookup_table.h

FORGE_OP(TableIndex, "T -> i32", NoParams, table_index_shape, kFreeDims, linear)
FORGE_KERNELS(TableIndex, "string/table", any, string)
FORGE_OP(TableLookup, "T, i32, T -> i32", NoParams, table_lookup_shape, kFreeDims, linear)
FORGE_KERNELS(TableLookup, "string/table", any, string)
FORGE_OP(TablePick, "T, i32, T -> T", NoParams, table_pick_shape, kFreeDims, linear)
FORGE_KERNELS(TablePick, "string/table", any, string)
FORGE_DYNAMIC_OP(TableInsert, "T, U, i32, T, U -> T, U, i32", NoParams, 0, linear)
FORGE_KERNELS(TableInsert, "string/mutable_table", any, string)
FORGE_DYNAMIC_OP(TableRemove, "T, U, i32, T -> T, U, i32", NoParams, 0, linear)
FORGE_KERNELS(TableRemove, "string/mutable_table", any)
