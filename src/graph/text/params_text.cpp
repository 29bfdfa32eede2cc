#include "graph/text/params_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "runtime/params/all.h"
#include "support/text.h"

namespace forge {
namespace {

// The layout of a params struct or of one of its fields, so that one printer and one parser serve
// them all.
struct Field {
  enum class Kind { integer, real, enumeration, text, array, structure };
  Kind kind = Kind::structure;
  size_t offset = 0;  // from its parent's start
  size_t size = 0;
  std::vector<std::string> names = {};  // of the parts, or of the enumerators
  std::vector<Field> parts = {};        // an array has one
};

// Of a macro's arguments: "a, b".
std::vector<std::string> split_names(std::string_view text) {
  Tokens tokens(text);
  std::vector<std::string> names;
  tokens.list_until("", [&] { names.emplace_back(tokens.take()); });
  return names;
}

template <typename T>
Field describe(size_t offset = 0) {
  Field field{.offset = offset, .size = sizeof(T)};
  if constexpr (std::is_same_v<T, int32_t>) {
    field.kind = Field::Kind::integer;
  } else if constexpr (std::is_same_v<T, float>) {
    field.kind = Field::Kind::real;
  } else if constexpr (std::is_enum_v<T>) {
    field.kind = Field::Kind::enumeration;
    field.names = split_names(enumerator_names(T{}));
  } else if constexpr (std::is_same_v<std::remove_extent_t<T>, char>) {
    field.kind = Field::Kind::text;
  } else if constexpr (std::is_array_v<T>) {
    field.kind = Field::Kind::array;
    field.parts.push_back(describe<std::remove_extent_t<T>>());
  } else {
    field.names = split_names(T::kFieldNames);
    T sample{};
    const auto* start = reinterpret_cast<const char*>(&sample);
    sample.visit_fields([&]<typename... Members>(Members&... members) {
      static_assert((sizeof(Members) + ...) == sizeof(T), "FORGE_FIELDS must list every field");
      (field.parts.push_back(describe<Members>(reinterpret_cast<const char*>(&members) - start)),
       ...);
    });
  }
  return field;
}

struct ParamsType {
  Field (*describe)();
  Params (*from_bytes)(const std::string&);
};

template <typename Struct>
constexpr ParamsType kParamsType = {[] { return describe<Struct>(); },
                                    [](const std::string& bytes) {
                                      Struct fields{};
                                      bytes.copy(reinterpret_cast<char*>(&fields), sizeof fields);
                                      return Params(fields);
                                    }};

template <>
constexpr ParamsType kParamsType<rt::NoParams> = {[] { return Field{}; },
                                                  [](const std::string&) { return Params(); }};

// By Op.
constexpr const ParamsType* kParamsTypes[] = {
    &kParamsType<rt::NoParams>,
#define FORGE_OP(name, signature, params, ...) &kParamsType<rt::params>,
#include "runtime/op_table.h"
};

template <typename T>
T load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
void store(char* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

bool is_zero(const char* bytes, size_t size) {
  return std::all_of(bytes, bytes + size, [](char byte) { return byte == 0; });
}

std::string print_field(const Field& field, const char* bytes) {
  std::vector<std::string> items;
  switch (field.kind) {
    case Field::Kind::integer:
      return fmt::to_string(load<int32_t>(bytes));
    case Field::Kind::real:
      return fmt::to_string(load<float>(bytes));
    case Field::Kind::enumeration:
      return field.names.at(load<int32_t>(bytes));
    case Field::Kind::text:
      return quote({bytes, std::find(bytes, bytes + field.size, '\0')});
    case Field::Kind::array:
      for (size_t at = 0; !is_zero(bytes + at, field.size - at); at += field.parts[0].size) {
        items.push_back(print_field(field.parts[0], bytes + at));
      }
      return fmt::format("[{}]", join(items, ", "));
    case Field::Kind::structure:
      for (size_t i = 0; i < field.parts.size(); ++i) {
        const Field& part = field.parts[i];
        if (is_zero(bytes + part.offset, part.size)) continue;
        items.push_back(field.names[i] + '=' + print_field(part, bytes + part.offset));
      }
  }
  return fmt::format("{{{}}}", join(items, ", "));
}

size_t parse_name(const Field& field, Tokens& tokens) {
  const std::string_view name = tokens.take();
  const auto found = std::ranges::find(field.names, name);
  if (found == field.names.end()) {
    tokens.fail(fmt::format("'{}' is none of [{}]", name, join(field.names, ", ")));
  }
  return found - field.names.begin();
}

void parse_field(const Field& field, Tokens& tokens, char* bytes) {
  switch (field.kind) {
    case Field::Kind::integer: {
      const int64_t number = tokens.integer();
      if (!std::in_range<int32_t>(number)) tokens.fail(fmt::format("{} is no int32", number));
      return store(bytes, static_cast<int32_t>(number));
    }
    case Field::Kind::real:
      return store(bytes, static_cast<float>(tokens.real()));
    case Field::Kind::enumeration:
      return store(bytes, static_cast<int32_t>(parse_name(field, tokens)));
    case Field::Kind::text: {
      const std::string text = tokens.string();
      if (text.size() >= field.size) tokens.fail("the string is too long");
      text.copy(bytes, text.size());
      return;
    }
    case Field::Kind::array: {
      size_t at = 0;
      tokens.expect("[");
      return tokens.list_until("]", [&] {
        if (at == field.size) tokens.fail("the list is too long");
        parse_field(field.parts[0], tokens, bytes + at);
        at += field.parts[0].size;
      });
    }
    case Field::Kind::structure:
      tokens.expect("{");
      return tokens.list_until("}", [&] {
        const Field& part = field.parts[parse_name(field, tokens)];
        tokens.expect("=");
        parse_field(part, tokens, bytes + part.offset);
      });
  }
}

}  // namespace

std::string print_params(Op op, const Params& params) {
  std::string bytes = params.bytes();
  if (is_zero(bytes.data(), bytes.size())) return {};
  const Field layout = kParamsTypes[static_cast<size_t>(op)]->describe();
  bytes.resize(layout.size);
  return print_field(layout, bytes.data());
}

Params parse_params(Op op, Tokens& tokens) {
  const ParamsType& type = *kParamsTypes[static_cast<size_t>(op)];
  const Field layout = type.describe();
  std::string bytes(layout.size, '\0');
  parse_field(layout, tokens, bytes.data());
  return type.from_bytes(bytes);
}

DType usual_kernel_type(const Graph& graph, const Node& node) {
  if (node.op == Op::unsupported || !node.blocks.empty()) return DType::invalid;
  const std::string_view letters = op_info(node.op).signature.letters;
  size_t first = letters.substr(0, letters.find_first_of("*>")).find('T');
  if (first == std::string_view::npos) first = 0;
  return first < node.inputs.size() ? graph[node.inputs[first]].dtype : DType::invalid;
}

}  // namespace forge
