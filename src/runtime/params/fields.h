#pragma once

#include <cstdint>

// These let the Graph's text form print and parse an op's attributes. They add nothing to a
// library.

// Lists all the fields of a struct, in their order.
#define FORGE_FIELDS(...)                                  \
  static constexpr const char* kFieldNames = #__VA_ARGS__; \
  template <typename Visit>                                \
  void visit_fields(const Visit& visit) {                  \
    visit(__VA_ARGS__);                                    \
  }

// Defines an enum, whose values count from 0.
#define FORGE_ENUM(name, ...)                    \
  enum class name : int32_t { __VA_ARGS__ };     \
  constexpr const char* enumerator_names(name) { \
    return #__VA_ARGS__;                         \
  }

// The same inside a struct.
#define FORGE_MEMBER_ENUM(name, ...)                    \
  enum class name : int32_t { __VA_ARGS__ };            \
  friend constexpr const char* enumerator_names(name) { \
    return #__VA_ARGS__;                                \
  }
