/* A loader runs a program that was linked for Apple's systems or for Windows, on a POSIX host of
 * the same architecture: loader PROGRAM ARGUMENT... It maps the file and gives it the host's C
 * library and threads under their foreign names. That is enough because a library has no
 * thread-locals and passes no variable arguments.
 *
 * loader.c and c_library.c go with either macho.c and darwin.c, or pe.c and windows.c. The file
 * comes straight from the linker, and is trusted.
 */
#ifndef FORGE_LOADER_H
#define FORGE_LOADER_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The program's calling convention. For the calls that it makes, only Windows on x64 differs. */
#if defined(LOADS_PE) && defined(__x86_64__)
#define GUEST __attribute__((ms_abi))
#else
#define GUEST
#endif

typedef GUEST int (*Entry)(int argc, char** argv);

typedef struct {
  const char* name;
  void* address;
} Import;

/* loader.c */
_Noreturn void fail(const char* problem, const char* detail);
uint64_t read_number(const uint8_t* at, size_t bytes);
uint8_t* reserve(size_t bytes); /* zeroed and writable */
void protect(uint8_t* start, size_t bytes, bool writable, bool executable);
const uint8_t* map_file(const char* path);
void* find_import(const char* name);
int start_thread(pthread_t* thread, void* (*body)(void*), void* argument);
void skip_stack_probe(void);
int count_processors(void);
void fill_with_entropy(void* to, size_t bytes);
/* The Arm core's own features, but none beyond $LOADER_LIMIT: "base", "fp16" or "dotprod". */
bool has_fp16(void);
bool has_dotprod(void);
bool has_i8mm(void);

/* c_library.c. A list of imports ends with a null name. */
extern const Import c_library_imports[];

/* macho.c or pe.c */
Entry load_program(const uint8_t* file);

/* darwin.c or windows.c */
extern const Import system_imports[];
extern const size_t stack_bytes; /* what a thread gets on that system */

#endif
