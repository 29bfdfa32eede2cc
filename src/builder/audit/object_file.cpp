#include "builder/audit/object_file.h"

namespace forge::builder {

ObjectFile read_object_file(std::string_view bytes) {
  const Bytes file(bytes);
  if (bytes.starts_with("\177ELF")) return read_elf(file);
  if (bytes.starts_with("\xcf\xfa\xed\xfe")) return read_macho(file);
  if (is_coff(file)) return read_coff(file);
  throw_malformed("it is not an ELF, 64-bit Mach-O or COFF object");
}

}  // namespace forge::builder
