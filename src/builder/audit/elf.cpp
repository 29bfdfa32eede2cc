// An ELF object is a header that points to a table of sections. Byte 4 says whether addresses and
// sizes have 32 or 64 bits, which moves the fields (see Layout), and byte 5 gives the byte order.
// The symbol table is a section, whose `link` is the section that holds its names. A symbol's
// `info` has its binding in the high four bits and its type in the low four; section 0 means
// undefined.
//
// On 32-bit Arm, an object's float ABI is not in its header but in the attributes section: 'A',
// then for each vendor a 32-bit length, its name, and scopes. A scope is a tag byte, a 32-bit
// length, and pairs of a ULEB128 tag and a value that is a ULEB128 number or a string, as the tag
// decides.

#include <fmt/format.h>

#include "builder/audit/object_file.h"

namespace forge::builder {
namespace {

// Offsets and sizes in bytes.
struct Layout {
  int word;
  uint64_t header_sections, header_section_count;
  uint64_t section_bytes, section_offset, section_size, section_link;
  uint64_t symbol_bytes, symbol_info, symbol_section;
};
constexpr Layout kElf32 = {4, 32, 48, 40, 16, 20, 24, 16, 12, 14};
constexpr Layout kElf64 = {8, 40, 60, 64, 24, 32, 40, 24, 4, 6};

constexpr uint16_t kRelocatable = 1;
constexpr uint32_t kSymbolTableSection = 2;
constexpr uint32_t kInitArray = 14;
constexpr uint32_t kFiniArray = 15;
constexpr uint32_t kPreinitArray = 16;
constexpr uint32_t kArmAttributes = 0x70000003;
constexpr uint32_t kExecutableFlag = 0x4;
constexpr uint32_t kThreadLocalFlag = 0x400;
constexpr uint8_t kLocalBinding = 0;
constexpr uint8_t kThreadLocalSymbol = 6;

std::string architecture_name(uint16_t machine, int word) {
  switch (machine) {
    case 3:
      return "x86";
    case 40:
      return "arm";
    case 62:
      return "x86_64";
    case 183:
      return "arm64";
    case 243:
      return word == 8 ? "riscv64" : "riscv32";
    default:
      return fmt::format("elf-machine-{}", machine);
  }
}

bool passes_floats_in_registers(const Bytes& attributes) {
  constexpr uint64_t kCpuRawName = 4;
  constexpr uint64_t kCpuName = 5;
  constexpr uint64_t kVfpArguments = 28;
  constexpr uint64_t kCompatibility = 32;  // a number and a string; above it, odd tags are strings

  // Compilers write the standard vendor first, and in it the scope of the whole file first.
  const Bytes vendor = attributes.part(1, attributes.u32(1)).from(4);
  if (vendor.c_string(0) != "aeabi") return false;
  const Bytes scopes = vendor.from(sizeof "aeabi");
  Bytes pairs = scopes.part(0, scopes.u32(1)).from(5);
  while (pairs.size() > 0) {
    const uint64_t tag = take_uleb128(pairs);
    if (tag == kVfpArguments) return take_uleb128(pairs) == 1;
    const bool is_string =
        tag == kCpuRawName || tag == kCpuName || (tag > kCompatibility && tag % 2 == 1);
    if (!is_string) take_uleb128(pairs);
    if (is_string || tag == kCompatibility) pairs = pairs.from(pairs.c_string(0).size() + 1);
  }
  return false;
}

void read_symbols(const Layout& layout, const Bytes& table, const Bytes& names,
                  ObjectFile& object) {
  for (uint64_t at = 0; at < table.size(); at += layout.symbol_bytes) {
    const Bytes symbol = table.part(at, layout.symbol_bytes);
    const uint8_t info = symbol.u8(layout.symbol_info);
    if ((info & 0xf) == kThreadLocalSymbol) object.has_thread_locals = true;
    if (info >> 4 == kLocalBinding) continue;
    auto& list = symbol.u16(layout.symbol_section) == 0 ? object.imports : object.exports;
    list.emplace_back(names.c_string(symbol.u32(0)));
  }
}

}  // namespace

ObjectFile read_elf(const Bytes& file) {
  if (file.u8(5) != 1) throw_malformed("it is not little-endian");
  if (file.u16(16) != kRelocatable) throw_malformed("it is not a relocatable object");
  const Layout& layout = file.u8(4) == 1 ? kElf32 : kElf64;
  const uint64_t count = file.u16(layout.header_section_count);
  if (count == 0) throw_malformed("it has no sections, or more than 65,279");
  const Bytes sections =
      file.part(file.number(layout.header_sections, layout.word), count * layout.section_bytes);
  const auto section_at = [&](uint64_t index) {
    return sections.part(index * layout.section_bytes, layout.section_bytes);
  };
  const auto contents = [&](const Bytes& section) {
    return file.part(section.number(layout.section_offset, layout.word),
                     section.number(layout.section_size, layout.word));
  };
  const Bytes section_names = contents(section_at(file.u16(layout.header_section_count + 2)));

  ObjectFile object;
  object.format = "elf";
  object.architecture = architecture_name(file.u16(18), layout.word);
  const bool is_arm = object.architecture == "arm";
  if (is_arm) object.float_abi = "soft";
  for (uint64_t index = 0; index < count; ++index) {
    const Bytes section = section_at(index);
    const std::string_view name = section_names.c_string(section.u32(0));
    const uint32_t type = section.u32(4);
    const uint32_t flags = section.u32(8);
    if (flags & kExecutableFlag) read_code(contents(section), object);
    if (flags & kThreadLocalFlag) object.has_thread_locals = true;
    if (type == kInitArray || type == kFiniArray || type == kPreinitArray ||
        name.starts_with(".ctors") || name.starts_with(".dtors")) {
      object.has_constructors = true;
    }
    if (is_arm && type == kArmAttributes && passes_floats_in_registers(contents(section))) {
      object.float_abi = "hard";
    }
    if (type == kSymbolTableSection) {
      const Bytes names = contents(section_at(section.u32(layout.section_link)));
      read_symbols(layout, contents(section), names, object);
    }
  }
  return object;
}

}  // namespace forge::builder
