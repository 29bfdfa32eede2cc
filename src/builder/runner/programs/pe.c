/* In a 64-bit PE executable, the 32 bits at 60 lead to "PE", a COFF header (6 number of sections,
 * 20 size of the optional header) and, at 24, the optional header: 16 entry point, 24 preferred
 * base, 56 size in memory, 120 imports, 152 relocations and 156 their size. The sections follow, 40
 * bytes each: 12 address, 16 size in the file, 20 offset there, 36 flags.
 * Addresses count from the base.
 *
 * Relocations come in blocks: a page's address, the block's size, and then 16 bits each, with the
 * kind above 12 bits of offset. Imports have 20 bytes for each DLL, of which 16 leads to a table of
 * pointers. Until it is filled in, a pointer leads to a 16-bit hint and the function's name.
 */
#include <string.h>
#include <unistd.h>

#include "loader.h"

enum { SECTION_BYTES = 40, DLL_BYTES = 20, POINTER = 8, PADDING = 0, POINTER_RELOCATION = 10 };
static const uint32_t WRITABLE = 0x80000000;

static uint32_t u32(const uint8_t* at) {
  return (uint32_t)read_number(at, 4);
}

static void relocate(uint8_t* image, const uint8_t* block, size_t size, uint64_t slide) {
  for (const uint8_t* end = block + size; block < end; block += u32(block + 4)) {
    for (uint32_t at = 8; at < u32(block + 4); at += 2) {
      const uint64_t relocation = read_number(block + at, 2), kind = relocation >> 12;
      if (kind == PADDING) continue;
      if (kind != POINTER_RELOCATION) fail("cannot load the program", "an unknown relocation");
      uint8_t* place = image + u32(block) + (relocation & 0xfff);
      const uint64_t pointer = read_number(place, POINTER) + slide;
      memcpy(place, &pointer, POINTER);
    }
  }
}

static void bind(uint8_t* image, const uint8_t* dll) {
  for (; u32(dll + 16) != 0; dll += DLL_BYTES) {
    for (uint8_t* slot = image + u32(dll + 16); u32(slot) != 0; slot += POINTER) {
      const void* import = find_import((const char*)image + u32(slot) + 2);
      memcpy(slot, &import, POINTER);
    }
  }
}

Entry load_program(const uint8_t* file) {
  if (memcmp(file, "MZ", 2) != 0) fail("cannot load the program", "it is not a PE file");
  const uint8_t* header = file + u32(file + 60);
  const uint8_t* optional = header + 24;
  const uint8_t* sections = optional + read_number(header + 20, 2);
  const uint8_t* end = sections + read_number(header + 6, 2) * SECTION_BYTES;

  /* The linker puts code and constants before all that is writable. The host's pages may be larger
   * than the file's, so the image is placed where that boundary is also a page's. */
  const size_t size = u32(optional + 56), page = sysconf(_SC_PAGESIZE);
  const uint8_t* data = sections;
  while (data < end && !(u32(data + 36) & WRITABLE)) data += SECTION_BYTES;
  const size_t fixed_bytes = data < end ? u32(data + 12) : size;
  const size_t lead = (page - fixed_bytes % page) % page;
  uint8_t* image = reserve(lead + size) + lead;

  for (const uint8_t* section = sections; section < end; section += SECTION_BYTES) {
    memcpy(image + u32(section + 12), file + u32(section + 20), u32(section + 16));
  }
  const uint64_t slide = (uintptr_t)image - read_number(optional + 24, POINTER);
  relocate(image, image + u32(optional + 152), u32(optional + 156), slide);
  bind(image, image + u32(optional + 120));
  protect(image - lead, lead + fixed_bytes, false, true);
  return (Entry)(image + u32(optional + 16));
}
