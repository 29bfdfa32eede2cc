#pragma once

#include "config/node.h"
#include "support/process.h"

namespace forge::builder {

// What a toolchain's `find` turned up on this machine.
struct Discovery {
  Words values;             // all that tells this installation from another
  Environment environment;  // what its batch files left
};

// Sets a variable for each entry of `find`, in order. One that has a `hint` must be found, or else
// this throws a tool error. Any other becomes an empty list.
Discovery discover(const config::Node& find, config::Variables& variables);

}  // namespace forge::builder
