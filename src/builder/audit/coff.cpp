// A COFF object has no magic number. Its 20-byte header holds 0 machine, 2 number of sections,
// 8 offset of the symbols, 12 their number, and 16 the size of an optional header, which only
// linked images have. Then come the sections, 40 bytes each: 0 name, 16 size, 20 offset, 36 flags.
//
// A symbol has 18 bytes: 0 name, 8 value, 12 section, 16 storage class, 17 number of auxiliary
// records that follow. Section 0 means undefined, or common if there is a value. Names of more than
// 8 bytes lie in a table after the symbols, which starts with its own size: a symbol then has four
// zeros and an offset for a name, and a section "/OFFSET". A function that a DLL provides may be
// reached through a pointer called __imp_NAME.

#include "builder/audit/coff.h"

#include "builder/audit/object_file.h"

namespace forge::builder {
namespace {

constexpr uint64_t kCoffHeaderBytes = 20;
constexpr uint64_t kCoffSectionBytes = 40;
constexpr uint64_t kCoffSymbolBytes = 18;
constexpr uint64_t kCoffNameBytes = 8;
constexpr uint32_t kCodeFlag = 0x20;
constexpr uint8_t kWeakExternal = 105;
constexpr std::string_view kImportPointer = "__imp_";

std::string_view architecture_name(uint16_t machine) {
  if (machine == 0x8664) return "x86_64";
  if (machine == 0xaa64) return "arm64";
  return {};
}

void read_sections(const Bytes& file, const Bytes& sections, const Bytes& names,
                   ObjectFile& object) {
  for (uint64_t at = 0; at < sections.size(); at += kCoffSectionBytes) {
    std::string_view name = sections.padded_string(at, kCoffNameBytes);
    if (name.starts_with('/')) name = names.c_string(sections.decimal(at + 1, kCoffNameBytes - 1));
    if (sections.u32(at + 36) & kCodeFlag) {
      read_code(file.part(sections.u32(at + 20), sections.u32(at + 16)), object);
    }
    if (name.starts_with(".CRT$") || name.starts_with(".ctors") || name.starts_with(".dtors")) {
      object.has_constructors = true;
    }
    if (name.starts_with(".tls")) object.has_thread_locals = true;
  }
}

Bytes names_of(const Bytes& file) {
  const Bytes tail = file.from(coff_names_offset(file));
  return tail.part(0, tail.u32(0));
}

}  // namespace

uint64_t coff_names_offset(const Bytes& file) {
  return file.u32(8) + file.u32(12) * kCoffSymbolBytes;
}

std::vector<CoffSymbol> coff_globals(const Bytes& file) {
  const Bytes names = names_of(file);
  const uint64_t end = coff_names_offset(file);
  std::vector<CoffSymbol> globals;
  for (uint64_t at = file.u32(8); at < end; at += (1 + file.u8(at + 17)) * kCoffSymbolBytes) {
    const uint8_t storage = file.u8(at + 16);
    if (storage != kCoffExternal && storage != kWeakExternal) continue;
    const std::string_view name = file.u32(at) == 0 ? names.c_string(file.u32(at + 4))
                                                    : file.padded_string(at, kCoffNameBytes);
    const bool is_import =
        storage == kCoffExternal && file.u16(at + 12) == 0 && file.u32(at + 8) == 0;
    globals.push_back({std::string(name), at, !is_import});
  }
  return globals;
}

bool is_coff(const Bytes& file) {
  return file.size() >= kCoffHeaderBytes && !architecture_name(file.u16(0)).empty() &&
         file.u16(16) == 0;
}

ObjectFile read_coff(const Bytes& file) {
  ObjectFile object;
  object.format = "coff";
  object.architecture = architecture_name(file.u16(0));
  read_sections(file, file.part(kCoffHeaderBytes, file.u16(2) * kCoffSectionBytes), names_of(file),
                object);
  for (const auto& [name, offset, is_defined] : coff_globals(file)) {
    if (is_defined) {
      object.exports.push_back(name);
    } else {
      object.imports.push_back(
          name.substr(name.starts_with(kImportPointer) ? kImportPointer.size() : 0));
    }
  }
  return object;
}

}  // namespace forge::builder
