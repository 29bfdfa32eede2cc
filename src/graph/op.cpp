#include "graph/op.h"

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>

#include "graph/op_cost.h"
#include "runtime/params/all.h"

namespace forge {
namespace rt {
namespace {

// In this namespace, as the table names traits and shape rules without one.
constexpr OpInfo kOps[] = {
    {Op::unsupported, "unsupported", {}, &typeid(NoParams), nullptr, 0, nullptr},
#define FORGE_OP(name, signature, params, shape_rule, traits, cost)                  \
  {Op::name, #name,        encode_signature(signature), &typeid(params), shape_rule, \
   traits,   op_cost::cost},
#include "runtime/op_table.h"
};

}  // namespace
}  // namespace rt

namespace {

constexpr std::array<std::string_view, 17> kTypeTags = {
    "invalid", "f32", "f64", "f16", "bf16",    "i8",  "i16",    "i32", "i64",
    "u8",      "u16", "u32", "u64", "boolean", "c64", "string", "list"};

}  // namespace

std::span<const OpInfo> all_ops() {
  return std::span(rt::kOps).subspan(1);
}

const OpInfo& op_info(Op op) {
  return rt::kOps[static_cast<size_t>(op)];
}

std::optional<Op> find_op(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, Op> ops;
    for (const OpInfo& info : all_ops()) ops.emplace(info.name, info.op);
    return ops;
  }();
  const auto found = by_name.find(name);
  return found != by_name.end() ? std::optional(found->second) : std::nullopt;
}

bool shape_rule_reads(Op op, size_t input, size_t input_count) {
  return rt::shape_reads(static_cast<uint32_t>(op_info(op).traits), static_cast<int>(input),
                         static_cast<int>(input_count));
}

bool is_one_of(Op op, std::initializer_list<Op> ops) {
  return std::ranges::find(ops, op) != ops.end();
}

std::span<const Op> rewrites_of(Op op) {
  using enum Op;
  switch (op) {
#define FORGE_REWRITES(name, ...)                \
  case name: {                                   \
    static constexpr Op kInto[] = {__VA_ARGS__}; \
    return kInto;                                \
  }
#include "runtime/op_table.h"
    default:
      return {};
  }
}

std::optional<Op> cast_op(rt::DType to) {
  return find_op("CastTo_" + std::string(type_tag(to)));
}

std::string_view type_tag(rt::DType dtype) {
  return kTypeTags.at(static_cast<size_t>(dtype));
}

rt::DType type_of_tag(std::string_view tag) {
  const auto place = static_cast<size_t>(std::ranges::find(kTypeTags, tag) - kTypeTags.begin());
  return place < kTypeTags.size() ? static_cast<rt::DType>(place) : rt::DType::invalid;
}

}  // namespace forge
