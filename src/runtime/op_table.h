// The op table: every op that a Graph or a Program can hold, with a file for each family. Define
// the macros that you need, and include this file to expand them. So it has no include guard.
//
//   FORGE_OP(name, signature, params, shape rule, traits, cost)
//   FORGE_DYNAMIC_OP(name, signature, params, traits, cost)    whose shapes depend on the data
//   FORGE_KERNELS(name, file below kernels/, type tags...)     what that file defines
//   FORGE_REWRITES(name, ops...)    what an importer or a fusion may turn its float32 form into
//
//   name        graph/op.h makes an enumerator of it. Programs store it, so it never changes.
//   signature   the operands' types: see signature.h
//   params      the struct of its attributes, from params/
//   shape rule  a function that this table declares, and the kernel's file defines: see kernel.h
//   traits      see op_traits.h
//   cost        a rule of graph/op_cost.h
//
// clang-format off
#ifndef FORGE_OP
#define FORGE_OP(name, signature, params, shape_rule, traits, cost)
#endif
#ifndef FORGE_DYNAMIC_OP
#define FORGE_DYNAMIC_OP(name, signature, params, traits, cost) \
  FORGE_OP(name, signature, params, nullptr, traits, cost)
#endif
#ifndef FORGE_KERNELS
#define FORGE_KERNELS(name, file, ...)
#endif
#ifndef FORGE_REWRITES
#define FORGE_REWRITES(name, ...)
#endif

#include "runtime/op_table/elementwise.h"
#include "runtime/op_table/layers.h"
#include "runtime/op_table/compact.h"
#include "runtime/op_table/reductions.h"
#include "runtime/op_table/arrays.h"
#include "runtime/op_table/images.h"
#include "runtime/op_table/trees.h"
#include "runtime/op_table/signals.h"
#include "runtime/op_table/integer.h"
#include "runtime/op_table/half.h"
#include "runtime/op_table/strings.h"
#include "runtime/op_table/text.h"
#include "runtime/op_table/parsing.h"
#include "runtime/op_table/sparse.h"
#include "runtime/op_table/linalg.h"
#include "runtime/op_table/gradients.h"
#include "runtime/op_table/random.h"
#include "runtime/op_table/control.h"

#undef FORGE_OP
#undef FORGE_DYNAMIC_OP
#undef FORGE_KERNELS
#undef FORGE_REWRITES
// clang-format on
