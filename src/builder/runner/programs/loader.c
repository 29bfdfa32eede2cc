#include "loader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__aarch64__) && defined(__APPLE__)
#include <sys/sysctl.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

void fail(const char* problem, const char* detail) {
  fprintf(stderr, "the loader %s: %s\n", problem, detail);
  exit(EXIT_FAILURE);
}

uint64_t read_number(const uint8_t* at, size_t bytes) {
  uint64_t number = 0;
  memcpy(&number, at, bytes);
  return number;
}

uint8_t* reserve(size_t bytes) {
  void* memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (memory == MAP_FAILED) fail("cannot make room for the program", strerror(errno));
  return memory;
}

/* On Arm, the system also makes new code visible to the instruction cache here. */
void protect(uint8_t* start, size_t bytes, bool writable, bool executable) {
  const int access = PROT_READ | (writable ? PROT_WRITE : 0) | (executable ? PROT_EXEC : 0);
  if (mprotect(start, bytes, access) != 0) fail("cannot protect a segment", strerror(errno));
}

/* The user's code may import anything, and a run need not reach all of it. */
static char missing_imports[1024];

static void call_missing_import(void) {
  fail("has no stand-in for an import that was called, which is among", missing_imports);
}

void* find_import(const char* name) {
  const Import* lists[] = {system_imports, c_library_imports};
  for (size_t list = 0; list < sizeof lists / sizeof *lists; ++list) {
    for (const Import* import = lists[list]; import->name; ++import) {
      if (strcmp(import->name, name) == 0) return import->address;
    }
  }
  const size_t used = strlen(missing_imports);
  snprintf(missing_imports + used, sizeof missing_imports - used, "%s%s", used ? ", " : "", name);
  return call_missing_import;
}

int start_thread(pthread_t* thread, void* (*body)(void*), void* argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  const int error = pthread_create(thread, &attributes, body, argument);
  pthread_attr_destroy(&attributes);
  return error;
}

/* A probe must keep every register. These stacks are mapped whole, so it has nothing to do. */
__attribute__((naked)) void skip_stack_probe(void) {
  __asm__("ret");
}

int count_processors(void) {
  return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

void fill_with_entropy(void* to, size_t bytes) {
  const int file = open("/dev/urandom", O_RDONLY);
  if (file < 0 || read(file, to, bytes) < 0) fail("cannot read /dev/urandom", strerror(errno));
  close(file);
}

/* By macOS's name for it, and by Linux's entry and bit. */
static bool core_has(const char* name, unsigned long entry, int bit) {
  (void)name;
  (void)entry;
  (void)bit;
#if defined(__aarch64__) && defined(__APPLE__)
  int value = 0;
  size_t bytes = sizeof value;
  return sysctlbyname(name, &value, &bytes, NULL, 0) == 0 && value != 0;
#elif defined(__aarch64__)
  return getauxval(entry) >> bit & 1;
#else
  return false;
#endif
}

static bool is_limited_to(const char* set) {
  const char* limit = getenv("LOADER_LIMIT");
  return limit && strcmp(limit, set) == 0;
}

bool has_fp16(void) {
  return !is_limited_to("base") && core_has("hw.optional.arm.FEAT_FP16", 16, 10);
}

bool has_dotprod(void) {
  return has_fp16() && !is_limited_to("fp16") && core_has("hw.optional.arm.FEAT_DotProd", 16, 20);
}

bool has_i8mm(void) {
  return has_dotprod() && !is_limited_to("dotprod") &&
         core_has("hw.optional.arm.FEAT_I8MM", 26, 13);
}

const uint8_t* map_file(const char* path) {
  struct stat status;
  const int file = open(path, O_RDONLY);
  if (file < 0 || fstat(file, &status) != 0) fail("cannot open a file", strerror(errno));
  const void* bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (bytes == MAP_FAILED) fail("cannot read a file", strerror(errno));
  return bytes;
}

typedef struct {
  Entry entry;
  int argc;
  char** argv;
} Call;

static void* run(void* argument) {
  const Call* call = argument;
  exit(call->entry(call->argc, call->argv));
}

/* The program runs on a thread, so that it has no more stack than it would on its own system. */
int main(int argc, char** argv) {
  if (argc < 2) fail("needs arguments", "PROGRAM ARGUMENT...");
  Call call = {load_program(map_file(argv[1])), argc - 1, argv + 1};
  pthread_t thread;
  const int error = start_thread(&thread, run, &call);
  if (error != 0) fail("cannot start the program", strerror(error));
  pthread_join(thread, NULL);
}
