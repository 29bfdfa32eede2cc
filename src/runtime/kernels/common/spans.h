#pragma once

#include "runtime/context.h"

namespace forge::rt {

constexpr int kMaxSpanOperands = 3;

// Computes `count` elements from as many of each operand, all of which lie side by side.
using SpanLoop = void (*)(const void* const* operands, void* out, Dim count);

// Calls the loop, on several threads, for spans that cover output 0. Its operands are the first
// `operands` inputs. One that is broadcast is repeated in a small buffer, so that each op needs
// only the one loop that compilers vectorise.
Status for_each_span(Context& c, int operands, Dim cost, SpanLoop loop);

}  // namespace forge::rt
