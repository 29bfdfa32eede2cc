#pragma once

#include "runtime/context.h"
#include "runtime/microkernels/broadcast_rows.h"

namespace forge::rt {

// False when the shapes surely do not broadcast together. Otherwise `shape` becomes their result.
bool broadcast_into(Shape& shape, const Shape& other);

// Calls work(), on several threads, for pieces that cover output 0. Its operands are the first
// `operands` inputs. Neighbouring axes that broadcast alike become one, so rows are long.
Status for_each_rows(Context& c, int operands, Dim cost, void (*work)(const BroadcastRows&),
                     const void* settings = nullptr);

}  // namespace forge::rt
