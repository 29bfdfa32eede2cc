/* What the programs that check the digits library share. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "digits.h"

#define EXPECT(condition) expect(condition, #condition, __LINE__)

enum { BATCH = 64, PIXELS = BATCH * 8 * 8 };
static const int64_t image_dims[] = {BATCH, 8, 8, 1};
static float pixels[PIXELS];
static const digits_tensor image = {DIGITS_FLOAT32, 4, image_dims, pixels, 0};

static void expect(int condition, const char* text, int line) {
  if (condition) return;
  printf("line %d: %s\n", line, text);
  exit(1);
}

typedef struct {
  size_t held, peak;
  int calls;
  int failing_call; /* the first to fail, counted from 1 */
  int errors_logged;
} Watch;

/* Returns odd addresses, as the API asks for no alignment. */
static void* allocate(void* context, size_t bytes) {
  Watch* watch = context;
  if (++watch->calls >= watch->failing_call && watch->failing_call != 0) return NULL;
  watch->held += bytes;
  if (watch->held > watch->peak) watch->peak = watch->held;
  return (char*)malloc(bytes + 1) + 1;
}

static void deallocate(void* context, void* memory, size_t bytes) {
  ((Watch*)context)->held -= bytes;
  free((char*)memory - 1);
}

static void count_errors(void* context, int32_t level, const char* message) {
  if (level == DIGITS_LOG_ERROR && message[0] != '\0') ++((Watch*)context)->errors_logged;
}

static digits_options watched_by(Watch* watch) {
  digits_options options = digits_default_options();
  options.allocate = allocate;
  options.deallocate = deallocate;
  options.allocator_context = watch;
  options.log = count_errors;
  options.log_context = watch;
  return options;
}

static digits_status feed_and_run(digits_session* session) {
  const digits_status status = digits_set_input(session, DIGITS_INPUT_IMAGE, &image);
  return status == DIGITS_OK ? digits_run(session) : status;
}

static int thread_count(void) {
  char line[256];
  int count = 0;
  FILE* status = fopen("/proc/self/status", "r");
  EXPECT(status != NULL);
  while (fgets(line, sizeof line, status)) sscanf(line, "Threads: %d", &count);
  fclose(status);
  return count;
}

typedef struct {
  const char* name;
  void (*run)(void);
} Check;

/* Runs the one that the command line names. The list ends with a null name. */
static int run_check(const Check* check, int argc, char** argv) {
  EXPECT(argc == 2);
  for (int at = 0; at < PIXELS; ++at) pixels[at] = (float)(at * 7 % 17);
  while (check->name != NULL && strcmp(check->name, argv[1]) != 0) ++check;
  EXPECT(check->name != NULL);
  check->run();
  return 0;
}
