#pragma once

#include "runtime/message.h"
#include "runtime/program.h"

// An app is compiled against the inputs and outputs that its library's header declares. An update
// may list them in any order, so they are bound by name.
namespace forge::rt {

enum class Side { inputs, outputs };

// Whether a rank or a size is fixed both in the port and in `dims`, and differs.
bool contradicts(const Program& program, const PortRecord& port, int32_t rank, const int64_t* dims);

// Fills `order` with the place in `actual` for each index, so that each declared name keeps its
// index if it can. False if the app could tell the two apart: `difference` then says how.
bool bind_ports(const Program& declared, const Program& actual, Side side, uint32_t* order,
                Message& difference);

}  // namespace forge::rt
