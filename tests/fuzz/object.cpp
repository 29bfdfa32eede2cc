// An archive, or an ELF, Mach-O, COFF or WebAssembly object.

#include "builder/audit/audit.h"
#include "builder/audit/object_file.h"
#include "harness.h"

void forge::fuzz::try_input(std::string_view bytes) {
  if (bytes.starts_with("!<arch>")) {
    builder::audit_archive(bytes, {});
  } else {
    builder::read_object_file(bytes);
  }
}
