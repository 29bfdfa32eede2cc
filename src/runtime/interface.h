#pragma once

#include "runtime/api.h"
#include "runtime/program.h"

// An app is compiled against the inputs and outputs that its library's header declares. An update
// may list them in any order, so they are bound by name.
namespace forge::rt {

// The first thing by which an app could tell an update from what it was built for.
struct Difference {
  const char* what;  // such as "input"; null if there is none
  const char* name;
};

// The input or output at that place in the Program.
forge_tensor_info port_info(const Program& program, bool is_input, uint32_t place);

// Whether the port allows a tensor of that shape.
bool has_shape(const Program& program, const PortRecord& port, int32_t rank, const int64_t* dims);

// Fills LoadedModel::order, so that each declared name keeps its index if it can.
Difference bind_ports(const Program& declared, const Program& actual, uint32_t* order);

}  // namespace forge::rt
