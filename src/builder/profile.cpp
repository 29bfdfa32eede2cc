#include "builder/profile.h"

#include "support/host.h"

namespace forge::builder {

std::string_view format_name(ObjectFormat format) {
  if (format == ObjectFormat::macho) return "macho";
  return format == ObjectFormat::coff ? "coff" : "elf";
}

std::string Profile::library_file(std::string_view library) const {
  return library_prefix + std::string(library) + library_suffix;
}

bool Profile::is_native() const {
  return os == host::os() && arch == host::arch();
}

}  // namespace forge::builder
