/* What the digits library does over time, and when the system says no: endurance CHECK. Prints only
 * when a check fails. Link it with --wrap=pthread_create. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <time.h>

#include "digits_checks.h"

static int threads_until_failure = -1;

int __real_pthread_create(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                          void* argument) {
  if (threads_until_failure-- == 0) return EAGAIN;
  return __real_pthread_create(thread, attributes, body, argument);
}

static size_t heap_bytes(void) {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

static void pause_for(long milliseconds) {
  const struct timespec time = {0, milliseconds * 1000000};
  nanosleep(&time, NULL);
}

static void check_no_threads(void) {
  for (int started = 0; started < 3; ++started) {
    char reason[64];
    Watch watch = {0};
    digits_options options = watched_by(&watch);
    options.threads = 4;
    options.error = reason;
    options.error_bytes = sizeof reason;
    digits_session* session;
    threads_until_failure = started;
    EXPECT(digits_create(&options, &session) == DIGITS_SYSTEM_ERROR && session == NULL);
    EXPECT(strcmp(reason, "cannot start 4 threads") == 0 && watch.held == 0);
    /* Linux lists a thread for a moment after it is joined. */
    for (int tries = 0; thread_count() != 1; ++tries) {
      EXPECT(tries < 1000);
      pause_for(10);
    }
  }
}

static void check_idle(void) {
  const digits_options options = {.threads = 4};
  digits_session* session;
  EXPECT(digits_create(&options, &session) == DIGITS_OK && feed_and_run(session) == DIGITS_OK);
  /* Threads that spin, or wake now and then, would use some of each pause. */
  for (int tries = 0;; ++tries) {
    EXPECT(tries < 100);
    const clock_t before = clock();
    pause_for(200);
    if (clock() - before < CLOCKS_PER_SEC / 5000) break;
  }
  digits_destroy(session);
}

static void check_flat_memory(void) {
  const digits_options options = {.threads = 2};
  digits_session* session;
  EXPECT(digits_create(&options, &session) == DIGITS_OK);
  size_t settled = 0;
  for (int run = 0; run < 100000; ++run) {
    const int64_t dims[] = {1 + run / 10 % 3, 8, 8, 1};
    const digits_tensor batch = {DIGITS_FLOAT32, 4, dims, pixels, 0};
    EXPECT(digits_set_input(session, 0, &batch) == DIGITS_OK && digits_run(session) == DIGITS_OK);
    if (run < 3000) settled = heap_bytes() > settled ? heap_bytes() : settled;
    EXPECT(heap_bytes() <= settled);
  }
  digits_destroy(session);
}

static void* run_until_cancelled(void* session) {
  digits_status status = DIGITS_OK;
  while (status == DIGITS_OK) status = feed_and_run(session);
  EXPECT(status == DIGITS_CANCELLED && strstr(digits_error(session), "cancelled") != NULL);
  return NULL;
}

static void* keep_cancelling(void* session) {
  for (;; pause_for(1)) digits_cancel(session);
  return NULL;
}

static void check_cancel(void) {
  const digits_options options = {.threads = 2};
  digits_session* session;
  pthread_t runner, canceller;
  pthread_attr_t small_stack;
  pthread_attr_init(&small_stack);
  EXPECT(pthread_attr_setstacksize(&small_stack, 512 * 1024) == 0);
  EXPECT(digits_create(&options, &session) == DIGITS_OK);
  EXPECT(pthread_create(&runner, &small_stack, run_until_cancelled, session) == 0);
  EXPECT(pthread_create(&canceller, NULL, keep_cancelling, session) == 0);
  pthread_join(runner, NULL);
  pthread_cancel(canceller);
  pthread_join(canceller, NULL);
  EXPECT(feed_and_run(session) == DIGITS_OK);
  digits_destroy(session);
}

int main(int argc, char** argv) {
  const Check checks[] = {{"no_threads", check_no_threads},
                          {"idle", check_idle},
                          {"flat_memory", check_flat_memory},
                          {"cancel", check_cancel},
                          {NULL, NULL}};
  return run_check(checks, argc, argv);
}
