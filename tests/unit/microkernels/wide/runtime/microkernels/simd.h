#pragma once

// Stands in for simd.h, with the 16 lanes and 32 registers of AVX-512 as plain loops. So the tiles
// of that shape are tested on any processor, though the instructions themselves are not.

#include "runtime/shape.h"

#define FORGE_INLINE inline
#define FORGE_NO_INLINE
#define FORGE_OPAQUE(variable)
#define FORGE_UNROLL
#define FORGE_NO_UNROLL

namespace forge::rt::FORGE_ISA {

constexpr int kLanes = 16;
constexpr bool kMasksAreFree = true;
constexpr int kRegisters = 32;

struct Packet {
  float at[kLanes];
};

template <typename Lane>
Packet by_lane(const Lane& lane) {
  Packet result{};
  for (int i = 0; i < kLanes; ++i) result.at[i] = lane(i);
  return result;
}

inline Packet splat(float value) {
  return by_lane([&](int) { return value; });
}
inline Packet load_part(const float* from, Dim count) {
  return by_lane([&](int i) { return i < count ? from[i] : 0; });
}
inline Packet load(const float* from) {
  return load_part(from, kLanes);
}
inline Packet reload(const float* from) {
  return load(from);
}
inline void store_part(float* to, const Packet& value, Dim count) {
  for (int i = 0; i < count; ++i) to[i] = value.at[i];
}
inline void store(float* to, const Packet& value) {
  store_part(to, value, kLanes);
}
inline Packet in_order(const Packet& x) {
  return x;
}
inline void prefetch(const float*) {}
inline void prefetch_for_later(const float*) {}
inline Packet padd(const Packet& a, const Packet& b) {
  return by_lane([&](int i) { return a.at[i] + b.at[i]; });
}
inline Packet psub(const Packet& a, const Packet& b) {
  return by_lane([&](int i) { return a.at[i] - b.at[i]; });
}
inline Packet pmul(const Packet& a, const Packet& b) {
  return by_lane([&](int i) { return a.at[i] * b.at[i]; });
}
inline Packet pmadd(const Packet& a, const Packet& b, const Packet& c) {
  return by_lane([&](int i) { return a.at[i] * b.at[i] + c.at[i]; });
}
inline float sum_of_lanes(const Packet& x) {
  float sum = 0;
  for (const float lane : x.at) sum += lane;
  return sum;
}
inline Packet divide(const Packet& a, const Packet& b) {
  return by_lane([&](int i) { return a.at[i] / b.at[i]; });
}
inline Packet max_ignoring_nan(const Packet& best, const Packet& x) {
  return by_lane([&](int i) { return x.at[i] > best.at[i] ? x.at[i] : best.at[i]; });
}
inline Packet at_least(Packet x, Packet low) {
  return max_ignoring_nan(x, low);
}
inline Packet at_most(Packet x, Packet high) {
  return by_lane([&](int i) { return x.at[i] > high.at[i] ? high.at[i] : x.at[i]; });
}
inline Packet clamp(const Packet& x, const Packet& low, const Packet& high) {
  return at_most(at_least(x, low), high);
}

}  // namespace forge::rt::FORGE_ISA
