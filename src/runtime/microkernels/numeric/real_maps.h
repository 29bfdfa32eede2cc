#pragma once

#include "runtime/microkernels/dispatch.h"
#include "runtime/shape.h"

// Declares name_floats and name_doubles, which set out[i] to a function of in[i]. `in` may be
// `out`. The build takes the list of copies from the header's own FORGE_MICROKERNEL lines.
#define FORGE_REAL_MAPS(name)                                                              \
  FORGE_MICROKERNEL(name##_floats, (avx512, avx2), const float* in, float* out, Dim count) \
  FORGE_MICROKERNEL(name##_doubles, (avx512, avx2), const double* in, double* out, Dim count)

// Defines them by a function of a Vector.
#define FORGE_DEFINE_REAL_MAPS(name, function)                                \
  void name##_floats(const float* in, float* out, Dim count) {                \
    map_vectors(in, out, count, [](Vector<float> x) { return function(x); }); \
  }                                                                           \
  FORGE_DEFINE_DOUBLES_MAP(name, function)

#define FORGE_DEFINE_DOUBLES_MAP(name, function)                               \
  void name##_doubles(const double* in, double* out, Dim count) {              \
    map_vectors(in, out, count, [](Vector<double> x) { return function(x); }); \
  }

// The same by three, of which the first picks the lanes that need the last.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORGE_DEFINE_RARE_MAP(name, type, is_rare, usual, general)                    \
  void name(const type* in, type* out, Dim count) {                                   \
    using V = Vector<type>;                                                           \
    map_vectors(                                                                      \
        in, out, count, [](V x) { return is_rare(x); }, [](V x) { return usual(x); }, \
        [](V x) { return general(x); });                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define FORGE_DEFINE_RARE_MAPS(name, is_rare, usual, general)          \
  FORGE_DEFINE_RARE_MAP(name##_floats, float, is_rare, usual, general) \
  FORGE_DEFINE_RARE_MAP(name##_doubles, double, is_rare, usual, general)
