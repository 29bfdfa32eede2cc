#pragma once

#include "compiler/compile.h"

// Whether an update has the inputs and outputs that an app was built for, by the rules that
// runtime/interface.h applies on the device.
namespace forge::compiler {

// The model of an update that stands for one of a library's; null if there is none.
const Interface* counterpart(const Interface& declared, const std::vector<Interface>& update);

// In any order.
bool has_interface(const Interface& model, const Interface& declared);

// With each name at the index that it has in `declared`.
bool has_same_order(const Interface& model, const Interface& declared);

// Gives the inputs and outputs of the counterpart the declared order, in the Program too. The
// counterpart must have that interface.
void order_ports(CompiledModel& update, const Interface& declared);

}  // namespace forge::compiler
