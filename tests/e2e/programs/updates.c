/* updates PROGRAM OTHER_PROGRAM GRAPHDEF IMAGE prints the scores from each way to load a model, and
 * checks what must be refused. OTHER_PROGRAM needs a kernel that the library lacks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "digits.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__))

static char reason[200];
static digits_options options;
static digits_session* session;
static size_t held;

static void fail(int line) {
  fprintf(stderr, "line %d: %s\n", line, reason);
  exit(1);
}

static void* allocate(void* context, size_t bytes) {
  (void)context;
  held += bytes;
  return malloc(bytes);
}

static void deallocate(void* context, void* memory, size_t bytes) {
  (void)context;
  held -= bytes;
  free(memory);
}

/* At a multiple of 64, with a byte to spare. */
static char* read_file(const char* path, size_t* size) {
  enum { MOST = 1 << 20 };
  char* bytes = malloc(MOST + 65);
  FILE* file = fopen(path, "rb");
  CHECK(bytes && file);
  bytes += 64 - (uintptr_t)bytes % 64;
  *size = fread(bytes, 1, MOST, file);
  fclose(file);
  return bytes;
}

/* Returns what the session held before it ran. */
static size_t print_scores(digits_status created, const char* image) {
  const size_t at_first = held;
  const int64_t dims[] = {1, 8, 8, 1};
  digits_tensor tensor = {DIGITS_FLOAT32, 4, dims, image, 0};
  CHECK(created == DIGITS_OK && digits_set_input(session, 0, &tensor) == DIGITS_OK);
  CHECK(digits_run(session) == DIGITS_OK && digits_get_output(session, 0, &tensor) == DIGITS_OK);
  for (int i = 0; i < 10; ++i) printf("%.8f ", ((const float*)tensor.data)[i]);
  printf("\n");
  digits_destroy(session);
  CHECK(held == 0);
  return at_first;
}

static int is_refused(digits_status status, digits_status wanted, const char* words) {
  return status == wanted && session == NULL && held == 0 && strstr(reason, words) != NULL;
}

static void check_damage(char* program, size_t size) {
  for (size_t at = 0; at < size; at += at < 4096 ? 1 : 61) {
    program[at] ^= 4;
    const digits_status status = digits_create_from_memory(program, size, &options, &session);
    CHECK(is_refused(status, DIGITS_INVALID_PROGRAM, at >= 8 && at < 16 ? "version" : "Program"));
    program[at] ^= 4;
    CHECK(digits_create_from_memory(program, at, &options, &session) == DIGITS_INVALID_PROGRAM);
  }
}

static void check_misuse(const char* other_program) {
  const digits_status invalid = DIGITS_INVALID_ARGUMENT;
  CHECK(is_refused(digits_create_from_file(other_program, &options, &session),
                   DIGITS_MISSING_KERNEL, "no kernel for Mean.f32"));
  CHECK(is_refused(digits_create_from_file("absent", &options, &session), DIGITS_SYSTEM_ERROR,
                   "'absent'"));
  CHECK(is_refused(digits_create_from_file(".", &options, &session), DIGITS_SYSTEM_ERROR, "'.'"));
  CHECK(is_refused(digits_create_from_file(NULL, &options, &session), invalid, "NULL"));
  CHECK(is_refused(digits_create_from_memory(NULL, 9, &options, &session), invalid, "NULL"));
  CHECK(is_refused(digits_create_from_graphdef(NULL, 9, &options, &session), invalid, "NULL"));
  CHECK(is_refused(digits_create_from_graphdef("", 0, &options, &session), DIGITS_INVALID_PROGRAM,
                   "GraphDef"));
  options.model = "letters";
  CHECK(is_refused(digits_create(&options, &session), invalid, "no model 'letters'"));
  options.error_bytes = 6;
  CHECK(digits_create(&options, &session) == invalid && strcmp(reason, "there") == 0);
}

int main(int argc, char** argv) {
  CHECK(argc == 5);
  options.allocate = allocate;
  options.deallocate = deallocate;
  options.error = reason;
  options.error_bytes = sizeof reason;
  size_t size, graph_size, image_size;
  char* program = read_file(argv[1], &size);
  const char* graph = read_file(argv[3], &graph_size);
  const char* image = read_file(argv[4], &image_size);

  /* Neither a file nor aligned bytes are copied. */
  CHECK(print_scores(digits_create_from_file(argv[1], &options, &session), image) < size / 4);
  CHECK(print_scores(digits_create_from_memory(program, size, &options, &session), image) <
        size / 4);
  print_scores(digits_create_from_graphdef(graph, graph_size, &options, &session), image);
  check_damage(program, size);
  memmove(program + 1, program, size);
  CHECK(print_scores(digits_create_from_memory(program + 1, size, &options, &session), image) >
        size);
  check_misuse(argv[2]);
  return 0;
}
