#include "builder/audit/object_file.h"

namespace forge::builder {
namespace {

// Knows the A64 instructions by which a compiler that is free to use x18 fills it: integer
// arithmetic and loads. Their lowest five bits name the destination.
bool writes_x18(uint32_t instruction) {
  const auto is = [&](uint32_t mask, uint32_t bits) { return (instruction & mask) == bits; };
  const bool computes = is(0x1c000000, 0x10000000) || is(0x0e000000, 0x0a000000);
  const bool loads = is(0x0e400000, 0x08400000);
  return is(0x1f, 18) && (computes || loads);
}

}  // namespace

ObjectFile read_object_file(std::string_view bytes) {
  const Bytes file(bytes);
  if (bytes.starts_with("\177ELF")) return read_elf(file);
  if (bytes.starts_with("\xcf\xfa\xed\xfe")) return read_macho(file);
  if (bytes.starts_with(std::string_view("\0asm", 4))) return read_wasm(file);
  if (is_coff(file)) return read_coff(file);
  throw_malformed("it is not an ELF, 64-bit Mach-O, COFF or WebAssembly object");
}

void read_code(const Bytes& code, ObjectFile& object) {
  object.code_bytes += code.size();
  if (object.architecture != "arm64") return;
  for (uint64_t at = 0; at + 4 <= code.size(); at += 4) {
    if (writes_x18(code.u32(at))) object.writes_x18 = true;
  }
}

}  // namespace forge::builder
