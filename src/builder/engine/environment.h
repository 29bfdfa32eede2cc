#pragma once

#include "support/process.h"

namespace forge::builder {

// All that a compiler may see of the user's environment. CFLAGS, CPATH, SDKROOT and the many others
// that would change what it writes are left out.
Environment inherited_environment();

}  // namespace forge::builder
