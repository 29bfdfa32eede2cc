// A COFF object has no magic number. Its 20-byte header holds 0 machine, 2 number of sections,
// 8 offset of the symbols, 12 their number, and 16 the size of an optional header, which only
// linked images have. Then come the sections, 40 bytes each: 0 name, 16 size, 20 offset, 36 flags.
//
// A symbol has 18 bytes: 0 name, 8 value, 12 section, 16 storage class, 17 number of auxiliary
// records that follow. Section 0 means undefined, or common if there is a value. Names of more than
// 8 bytes lie in a table after the symbols, which starts with its own size: a symbol then has four
// zeros and an offset for a name, and a section "/OFFSET". A function that a DLL provides may be
// reached through a pointer called __imp_NAME.

#include "builder/audit/object_file.h"

namespace forge::builder {
namespace {

constexpr uint64_t kHeaderBytes = 20;
constexpr uint64_t kSectionBytes = 40;
constexpr uint64_t kSymbolBytes = 18;
constexpr uint64_t kNameBytes = 8;
constexpr uint32_t kCodeFlag = 0x20;
constexpr uint8_t kExternal = 2;
constexpr uint8_t kWeakExternal = 105;
constexpr std::string_view kImportPointer = "__imp_";

std::string_view architecture_name(uint16_t machine) {
  if (machine == 0x8664) return "x86_64";
  if (machine == 0xaa64) return "arm64";
  return {};
}

void read_sections(const Bytes& file, const Bytes& sections, const Bytes& names,
                   ObjectFile& object) {
  for (uint64_t at = 0; at < sections.size(); at += kSectionBytes) {
    std::string_view name = sections.padded_string(at, kNameBytes);
    if (name.starts_with('/')) name = names.c_string(sections.decimal(at + 1, kNameBytes - 1));
    if (sections.u32(at + 36) & kCodeFlag) {
      read_code(file.part(sections.u32(at + 20), sections.u32(at + 16)), object);
    }
    if (name.starts_with(".CRT$") || name.starts_with(".ctors") || name.starts_with(".dtors")) {
      object.has_constructors = true;
    }
    if (name.starts_with(".tls")) object.has_thread_locals = true;
  }
}

void read_symbols(const Bytes& symbols, const Bytes& names, ObjectFile& object) {
  for (uint64_t at = 0; at < symbols.size(); at += (1 + symbols.u8(at + 17)) * kSymbolBytes) {
    const uint8_t storage = symbols.u8(at + 16);
    if (storage != kExternal && storage != kWeakExternal) continue;
    std::string_view name = symbols.u32(at) == 0 ? names.c_string(symbols.u32(at + 4))
                                                 : symbols.padded_string(at, kNameBytes);
    if (storage == kExternal && symbols.u16(at + 12) == 0 && symbols.u32(at + 8) == 0) {
      if (name.starts_with(kImportPointer)) name.remove_prefix(kImportPointer.size());
      object.imports.emplace_back(name);
    } else {
      object.exports.emplace_back(name);
    }
  }
}

}  // namespace

bool is_coff(const Bytes& file) {
  return file.size() >= kHeaderBytes && !architecture_name(file.u16(0)).empty() &&
         file.u16(16) == 0;
}

ObjectFile read_coff(const Bytes& file) {
  const Bytes symbols = file.part(file.u32(8), file.u32(12) * kSymbolBytes);
  const Bytes tail = file.from(file.u32(8) + symbols.size());
  const Bytes names = tail.part(0, tail.u32(0));

  ObjectFile object;
  object.format = "coff";
  object.architecture = architecture_name(file.u16(0));
  read_sections(file, file.part(kHeaderBytes, file.u16(2) * kSectionBytes), names, object);
  read_symbols(symbols, names, object);
  return object;
}

}  // namespace forge::builder
