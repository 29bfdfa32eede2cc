/* sessions PROGRAM INPUTS runs a model in several sessions at once, on small stacks, while their
 * allocations fail and their runs are cancelled. Prints only when a check fails.
 * INPUTS holds for each input an InputHead and its data. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "every.h"

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

enum { APP_THREADS = 4, STACK_BYTES = 512 * 1024, MOST_INPUTS = 16, FAILURES = 3 };

typedef struct {
  int64_t rank, bytes, dims[8];
} InputHead;

typedef struct {
  size_t held;
  int calls;
  int failing_call; /* the first to fail, counted from 1 */
} Heap;

static const char* program;
static InputHead heads[MOST_INPUTS];
static void* data[MOST_INPUTS];

static void fail(const char* text, int line) {
  printf("line %d: %s\n", line, text);
  exit(1);
}

static void* allocate(void* context, size_t bytes) {
  Heap* heap = context;
  if (++heap->calls >= heap->failing_call && heap->failing_call != 0) return NULL;
  heap->held += bytes;
  return malloc(bytes);
}

static void deallocate(void* context, void* memory, size_t bytes) {
  ((Heap*)context)->held -= bytes;
  free(memory);
}

static every_status create(int threads, Heap* heap, every_session** session) {
  const every_options options = {.threads = threads,
                                 .any_interface = 1,
                                 .seed = 1,
                                 .allocate = allocate,
                                 .deallocate = deallocate,
                                 .allocator_context = heap};
  return every_create_from_file(program, &options, session);
}

static every_status run_afresh(every_session* session) {
  every_status status = every_reset_state(session);
  for (int i = 0; status == EVERY_OK && i < every_input_count(session); ++i) {
    every_tensor_info info;
    EXPECT(every_input_info(session, i, &info) == EVERY_OK);
    const every_tensor tensor = {info.dtype, (int32_t)heads[i].rank, heads[i].dims, data[i],
                                 (size_t)heads[i].bytes};
    status = every_set_input(session, i, &tensor);
  }
  return status == EVERY_OK ? every_run(session) : status;
}

static uint64_t hash_of_outputs(every_session* session) {
  uint64_t hash = 0;
  for (int i = 0; i < every_output_count(session); ++i) {
    every_tensor output;
    EXPECT(every_get_output(session, i, &output) == EVERY_OK);
    for (size_t at = 0; at < output.bytes; ++at) {
      hash = hash * 31 + ((const unsigned char*)output.data)[at];
    }
  }
  return hash;
}

typedef struct {
  every_session* session;
  atomic_bool has_ended;
} Run;

static void* keep_cancelling(void* argument) {
  Run* run = argument;
  for (; !run->has_ended; usleep(200)) every_cancel(run->session);
  return NULL;
}

static void cancel_a_run(every_session* session) {
  Run run = {session, 0};
  pthread_t canceller;
  EXPECT(pthread_create(&canceller, NULL, keep_cancelling, &run) == 0);
  const every_status status = run_afresh(session);
  run.has_ended = 1;
  pthread_join(canceller, NULL);
  EXPECT(status == EVERY_CANCELLED || status == EVERY_OK);
}

static void* use_sessions(void* argument) {
  unsigned seed = (unsigned)(uintptr_t)argument;
  const int threads = 1 + (int)seed % 3;
  Heap heap = {0};
  every_session* session;
  EXPECT(create(threads, &heap, &session) == EVERY_OK && run_afresh(session) == EVERY_OK);
  const uint64_t expected = hash_of_outputs(session);
  const int calls = heap.calls;
  cancel_a_run(session);
  EXPECT(run_afresh(session) == EVERY_OK && hash_of_outputs(session) == expected);
  every_destroy(session);

  for (int failure = 0; failure < FAILURES; ++failure) {
    EXPECT(heap.held == 0);
    heap = (Heap){.failing_call = 1 + rand_r(&seed) % calls};
    every_status status = create(threads, &heap, &session);
    if (status == EVERY_OK) status = run_afresh(session);
    EXPECT(status == EVERY_OUT_OF_MEMORY);
    if (session == NULL) continue;
    heap.failing_call = 0;
    EXPECT(strstr(every_error(session), "cannot allocate") != NULL);
    EXPECT(run_afresh(session) == EVERY_OK && hash_of_outputs(session) == expected);
    every_destroy(session);
  }
  EXPECT(heap.held == 0);
  return NULL;
}

static void read_inputs(const char* path) {
  FILE* file = fopen(path, "rb");
  EXPECT(file != NULL);
  for (int i = 0; i < MOST_INPUTS && fread(&heads[i], sizeof heads[i], 1, file) == 1; ++i) {
    const size_t bytes = (size_t)heads[i].bytes;
    data[i] = malloc(bytes);
    EXPECT(fread(data[i], 1, bytes, file) == bytes);
  }
  fclose(file);
}

int main(int argc, char** argv) {
  EXPECT(argc == 3);
  program = argv[1];
  read_inputs(argv[2]);

  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  EXPECT(pthread_attr_setstacksize(&small_stack, STACK_BYTES) == 0);
  pthread_t threads[APP_THREADS];
  for (uintptr_t i = 0; i < APP_THREADS; ++i) {
    EXPECT(pthread_create(&threads[i], &small_stack, use_sessions, (void*)i) == 0);
  }
  for (int i = 0; i < APP_THREADS; ++i) pthread_join(threads[i], NULL);
  return 0;
}
