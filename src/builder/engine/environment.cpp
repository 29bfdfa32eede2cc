#include "builder/engine/environment.h"

#include "support/host.h"

namespace forge::builder {

Environment inherited_environment() {
  Environment environment = {{"LC_ALL", "C"}};
  // From USERPROFILE on, they say where Windows keeps things.
  for (const char* name : {"PATH", "HOME", "TMPDIR", "TMP", "TEMP", "USERPROFILE", "SystemRoot",
                           "SystemDrive", "windir", "ComSpec", "PATHEXT", "PROCESSOR_ARCHITECTURE",
                           "ProgramData", "ProgramFiles", "ProgramFiles(x86)"}) {
    if (const auto value = host::variable(name)) environment[name] = *value;
  }
  return environment;
}

}  // namespace forge::builder
