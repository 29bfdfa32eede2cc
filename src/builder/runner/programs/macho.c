/* A 64-bit Mach-O executable is a 32-byte header (16 number of commands) and then load commands,
 * each of which starts with its 32-bit kind and size.
 *
 *   segment    24 address, 32 size in memory, 40 offset in the file, 48 size there, 60 protection
 *   dyld info  offset and size of four byte-code programs: 8 rebase, 16 bind, 24 weak, 32 lazy bind
 *   main       8 offset of the entry point from the header
 *
 * A rebase adds the image's slide to a pointer, and a bind stores an import's address in one. Each
 * byte of their programs has an opcode in its high half and a small operand in its low half. Larger
 * operands follow it, in LEB128.
 */
#include <string.h>

#include "loader.h"

enum { SEGMENT = 0x19, MOST_SEGMENTS = 16, WRITABLE = 2, EXECUTABLE = 4, POINTER = 8 };
static const uint32_t MAGIC = 0xfeedfacf, DYLD_INFO = 0x80000022, MAIN = 0x80000028;

typedef struct {
  uint64_t address, size, file_offset, file_size;
  uint32_t most_access, access;
} Segment;

typedef struct {
  Segment segments[MOST_SEGMENTS];
  int segment_count;
  uintptr_t slide; /* from an address in the file to one in memory */
} Image;

static uint8_t* start_of(const Image* image, int segment) {
  return (uint8_t*)(image->slide + image->segments[segment].address);
}

static uint64_t take_number(const uint8_t** code, bool is_signed) {
  uint64_t number = 0;
  for (int shift = 7;; shift += 7) {
    const uint8_t byte = *(*code)++;
    number |= (uint64_t)(byte & 0x7f) << (shift - 7);
    if (byte & 0x80) continue;
    return is_signed && (byte & 0x40) && shift < 64 ? number | ~UINT64_C(0) << shift : number;
  }
}

static uint64_t take_unsigned(const uint8_t** code) {
  return take_number(code, false);
}

static void store(uint8_t* at, uint64_t pointer) {
  memcpy(at, &pointer, sizeof pointer);
}

static void rebase(const Image* image, const uint8_t* code, size_t size) {
  enum { DONE, TYPE, SEGMENT_AND_OFFSET, ADD, ADD_SCALED, FEW, MANY, ONE_AND_ADD, MANY_SKIPPING };
  uint8_t* at = NULL;
  for (const uint8_t* end = code + size; code < end;) {
    const int opcode = *code >> 4, operand = *code++ & 0xf;
    if (opcode > MANY_SKIPPING) fail("cannot load the program", "an unknown rebase opcode");
    if (opcode == SEGMENT_AND_OFFSET) at = start_of(image, operand) + take_unsigned(&code);
    if (opcode == ADD) at += take_unsigned(&code);
    if (opcode == ADD_SCALED) at += operand * POINTER;

    uint64_t count = opcode == FEW ? operand : opcode == ONE_AND_ADD;
    if (opcode == MANY || opcode == MANY_SKIPPING) count = take_unsigned(&code);
    const uint64_t skip = opcode >= ONE_AND_ADD ? take_unsigned(&code) : 0;
    for (; count > 0; --count, at += POINTER + skip) {
      store(at, read_number(at, POINTER) + image->slide);
    }
  }
}

static void bind(const Image* image, const uint8_t* code, size_t size) {
  enum { DONE, LIBRARY, FAR_LIBRARY, SPECIAL_LIBRARY, SYMBOL, TYPE, ADDEND, SEGMENT_AND_OFFSET };
  enum { ADD = 8, ONE, ONE_AND_ADD, ONE_AND_ADD_SCALED, MANY_SKIPPING };
  uint8_t* at = NULL;
  uint64_t import = 0, addend = 0;
  for (const uint8_t* end = code + size; code < end;) {
    const int opcode = *code >> 4, operand = *code++ & 0xf;
    if (opcode > MANY_SKIPPING) fail("cannot load the program", "an unknown bind opcode");
    if (opcode == FAR_LIBRARY) take_unsigned(&code);
    if (opcode == ADDEND) addend = take_number(&code, true);
    if (opcode == SEGMENT_AND_OFFSET) at = start_of(image, operand) + take_unsigned(&code);
    if (opcode == ADD) at += take_unsigned(&code);
    if (opcode == SYMBOL) {
      const char* name = (const char*)code;
      import = (uintptr_t)find_import(name + (*name == '_'));
      code += strlen(name) + 1;
    }

    uint64_t count = opcode == MANY_SKIPPING ? take_unsigned(&code) : opcode >= ONE;
    uint64_t skip = opcode == ONE_AND_ADD_SCALED ? operand * POINTER : 0;
    if (opcode == ONE_AND_ADD || opcode == MANY_SKIPPING) skip = take_unsigned(&code);
    for (; count > 0; --count, at += POINTER + skip) store(at, import + addend);
  }
}

/* The first segment only keeps the lowest addresses empty, and the second starts at the header. */
static void map_segments(Image* image, const uint8_t* file) {
  const Segment* first = &image->segments[1];
  const Segment* last = &image->segments[image->segment_count - 1];
  image->slide = (uintptr_t)reserve(last->address + last->size - first->address) - first->address;
  for (int index = 1; index < image->segment_count; ++index) {
    const Segment* segment = &image->segments[index];
    memcpy(start_of(image, index), file + segment->file_offset, segment->file_size);
  }
}

Entry load_program(const uint8_t* file) {
  if (read_number(file, 4) != MAGIC) fail("cannot load the program", "it is not 64-bit Mach-O");
  Image image = {0};
  const uint8_t *fixups = NULL, *entry = NULL, *command = file + 32;
  for (uint64_t left = read_number(file + 16, 4); left > 0; --left) {
    const uint64_t kind = read_number(command, 4);
    if (kind == SEGMENT && image.segment_count < MOST_SEGMENTS) {
      memcpy(&image.segments[image.segment_count++], command + 24, sizeof(Segment));
    }
    if (kind == DYLD_INFO) fixups = command;
    if (kind == MAIN) entry = command;
    command += read_number(command + 4, 4);
  }
  if (!fixups || !entry) fail("cannot load the program", "it has chained fixups, or no main");

  map_segments(&image, file);
  rebase(&image, file + read_number(fixups + 8, 4), read_number(fixups + 12, 4));
  bind(&image, file + read_number(fixups + 16, 4), read_number(fixups + 20, 4));
  bind(&image, file + read_number(fixups + 32, 4), read_number(fixups + 36, 4));
  for (int index = 1; index < image.segment_count; ++index) {
    const Segment* segment = &image.segments[index];
    protect(start_of(&image, index), segment->size, segment->access & WRITABLE,
            segment->access & EXECUTABLE);
  }
  return (Entry)(start_of(&image, 1) + read_number(entry + 8, 8));
}
