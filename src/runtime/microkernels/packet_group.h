#pragma once

#include <utility>

#include "runtime/microkernels/simd.h"

// Several packets that go through each operation together. An activation is a chain of some fifty
// cycles, and few cores look far enough ahead to overlap the chains of a plain loop. A function
// that is a template on its `Floats` serves a group and a lone packet, with the same results.
namespace forge::rt::FORGE_ISA {

using Eigen::internal::pabs;
using Eigen::internal::pcmp_lt;
using Eigen::internal::pselect;

// As many as the registers hold, at four to a packet and some for constants.
constexpr int kGroupPackets = kLanes > 4 ? 4 : kRegisters == 32 ? 5 : 2;
constexpr Dim kGroupFloats = Dim{kGroupPackets} * kLanes;

struct PacketGroup {
  PacketGroup() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a constant serves every packet
  FORGE_INLINE PacketGroup(Packet repeated)
      : PacketGroup(repeated, std::make_index_sequence<kGroupPackets>()) {}

  Packet at[kGroupPackets];

 private:
  // For Apple's systems, Clang would turn a loop into a call of memset_pattern16().
  template <size_t... Index>
  FORGE_INLINE PacketGroup(Packet repeated, std::index_sequence<Index...>)
      : at{(static_cast<void>(Index), repeated)...} {}
};

// Calls the function with each group's first packet, then with each one's second, and so on.
template <typename Function, typename... Groups>
FORGE_INLINE PacketGroup by_packet(Function function, const Groups&... groups) {
  PacketGroup results;
  FORGE_UNROLL
  for (int i = 0; i < kGroupPackets; ++i) results.at[i] = function(groups.at[i]...);
  return results;
}

template <typename Function, typename... Rest>
FORGE_INLINE Packet by_packet(Function function, const Packet& first, const Rest&... rest) {
  return function(first, rest...);
}

FORGE_INLINE PacketGroup load_group(const float* from) {
  PacketGroup group;
  FORGE_UNROLL
  for (int i = 0; i < kGroupPackets; ++i) group.at[i] = load(from + i * kLanes);
  return group;
}

FORGE_INLINE void store(float* to, const PacketGroup& group) {
  FORGE_UNROLL
  for (int i = 0; i < kGroupPackets; ++i) store(to + i * kLanes, group.at[i]);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORGE_FOR_GROUPS(name)                                                \
  FORGE_INLINE PacketGroup name(const PacketGroup& a, const PacketGroup& b) { \
    return by_packet([](Packet x, Packet y) { return name(x, y); }, a, b);    \
  }
// NOLINTEND(bugprone-macro-parentheses)
FORGE_FOR_GROUPS(padd)
FORGE_FOR_GROUPS(psub)
FORGE_FOR_GROUPS(pmul)
FORGE_FOR_GROUPS(divide)
FORGE_FOR_GROUPS(at_least)
FORGE_FOR_GROUPS(at_most)
FORGE_FOR_GROUPS(pcmp_lt)
#undef FORGE_FOR_GROUPS

FORGE_INLINE PacketGroup pabs(const PacketGroup& a) {
  return by_packet([](Packet x) { return pabs(x); }, a);
}

FORGE_INLINE PacketGroup pmadd(const PacketGroup& a, const PacketGroup& b, const PacketGroup& c) {
  return by_packet([](Packet x, Packet y, Packet z) { return pmadd(x, y, z); }, a, b, c);
}

FORGE_INLINE PacketGroup pselect(const PacketGroup& mask, const PacketGroup& a,
                                 const PacketGroup& b) {
  return by_packet([](Packet x, Packet y, Packet z) { return pselect(x, y, z); }, mask, a, b);
}

FORGE_INLINE PacketGroup clamp(const PacketGroup& x, Packet low, Packet high) {
  return at_most(at_least(x, low), high);
}

// A constant that a multiply-add starts from, in the form that reload() needs.
struct Addend {
  // NOLINTNEXTLINE(google-explicit-constructor): for lists of coefficients
  constexpr Addend(float value) {
    for (float& copy : copies) copy = value;
  }

  alignas(16) float copies[kLoadsAddends ? kLanes : 1] = {};
};

FORGE_INLINE Packet pmadd(Packet a, Packet b, const Addend& c) {
  return pmadd(a, b, splat(c.copies[0]));
}

FORGE_INLINE PacketGroup pmadd(const PacketGroup& a, const PacketGroup& b, const Addend& c) {
  return by_packet(
      [&](Packet x, Packet y) {
        return kLoadsAddends ? pmadd(x, y, reload(c.copies)) : pmadd(x, y, c);
      },
      a, b);
}

}  // namespace forge::rt::FORGE_ISA
