#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <typeinfo>

#include "runtime/kernel.h"

// The op table, runtime/op_table.h, as the importers and the compiler read it.
namespace forge {

enum class Op : uint16_t {
  unsupported,  // the op of a node that cannot run
#define FORGE_OP(name, ...) name,
#include "runtime/op_table.h"
};

// The params of an op that has no attributes.
namespace rt {
struct NoParams {};
}  // namespace rt

struct OpInfo {
  Op op;
  std::string_view name;
  rt::SignatureCode signature;
  const std::type_info* params;
  rt::Status (*shape_rule)(rt::Context&);  // null if the shapes depend on the data
  uint64_t traits;
  double (*macs)(rt::Context&);  // null if its work grows only as its operands do
};

// Without Op::unsupported.
std::span<const OpInfo> all_ops();
const OpInfo& op_info(Op op);
std::optional<Op> find_op(std::string_view name);

inline std::string_view name_of(Op op) {
  return op_info(op).name;
}

// Whether it has all of these traits of runtime/op_traits.h.
inline bool has_trait(Op op, uint64_t traits) {
  return (op_info(op).traits & traits) == traits;
}

// Whether the op's shape rule reads the elements of that input, and not only its shape.
bool shape_rule_reads(Op op, size_t input, size_t input_count);

bool is_one_of(Op op, std::initializer_list<Op> ops);

// The ops that an importer or a fusion may put in a float32 op's place.
std::span<const Op> rewrites_of(Op op);

// The op that casts to a type, or none. Its kernel is picked by the type cast from.
std::optional<Op> cast_op(rt::DType to);

// The tag of runtime/dtype.h for a type: "f32".
std::string_view type_tag(rt::DType dtype);
// DType::invalid if it is no type's tag.
rt::DType type_of_tag(std::string_view tag);

}  // namespace forge
