#pragma once

namespace forge::rt {

// On how many processors the threads that the caller starts may run. 0 if the system does not say.
int available_processors();

}  // namespace forge::rt
