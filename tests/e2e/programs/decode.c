/* Runs the decoder on each token of standard input, twice over with a reset between. It prints each
 * token's result, and then how often the session has allocated and planned so far. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decoder.h"

enum { WIDTH = 32, KV_HEADS = 2, FEATURES = 8, MAX_TOKENS = 256 };

static int allocations, plans;

static void* allocate(void* context, size_t bytes) {
  (void)context;
  ++allocations;
  return malloc(bytes);
}

static void deallocate(void* context, void* memory, size_t bytes) {
  (void)context;
  (void)bytes;
  free(memory);
}

static void note(void* context, int32_t level, const char* message) {
  (void)context;
  (void)level;
  plans += strstr(message, "planned") != NULL;
}

static void check(decoder_status status) {
  if (status != DECODER_OK) exit(1);
}

static void feed_caches(decoder_session* session, int is_first) {
#ifdef DECODER_INPUT_PAST_K
  const int64_t dims[] = {1, KV_HEADS, 0, FEATURES};
  decoder_tensor keys = {DECODER_FLOAT32, 4, dims, NULL, 0}, values = keys;
  if (!is_first) {
    check(decoder_get_output(session, DECODER_OUTPUT_K, &keys));
    check(decoder_get_output(session, DECODER_OUTPUT_V, &values));
  }
  check(decoder_set_input(session, DECODER_INPUT_PAST_K, &keys));
  check(decoder_set_input(session, DECODER_INPUT_PAST_V, &values));
#else
  if (is_first) check(decoder_reset_state(session));
#endif
}

int main(void) {
  static float tokens[MAX_TOKENS][WIDTH], zeros[MAX_TOKENS];
  const int64_t count = (int64_t)fread(tokens, sizeof tokens[0], MAX_TOKENS, stdin);
  decoder_options options = decoder_default_options();
  options.allocate = allocate;
  options.deallocate = deallocate;
  options.log = note;
  decoder_session* session = NULL;
  check(decoder_create(&options, &session));

  for (int64_t run = 0; run < 2 * count; ++run) {
    const int64_t dims[] = {1, 1, WIDTH}, length = run % count + 1;
    const decoder_tensor token = {DECODER_FLOAT32, 3, dims, tokens[length - 1], 0};
    const decoder_tensor mask = {DECODER_FLOAT32, 1, &length, zeros, 0};
    decoder_tensor result;
    feed_caches(session, length == 1);
    check(decoder_set_input(session, DECODER_INPUT_X, &token));
    check(decoder_set_input(session, DECODER_INPUT_MASK, &mask));
    check(decoder_run(session));
    check(decoder_get_output(session, DECODER_OUTPUT_Y, &result));
    for (int i = 0; i < WIDTH; ++i) printf("%.9g ", ((const float*)result.data)[i]);
    printf("%d %d\n", allocations, plans);
  }
  decoder_destroy(session);
  return 0;
}
