/* Uses each of nsync's primitives across threads, and prints what they counted. */
#include <errno.h>
#include <stdio.h>

#include "nsync.h"

#ifdef _WIN32
#include <process.h>
#define START(function) _beginthread((void (*)(void*))(void (*)(void))(function), 0, NULL)
#else
#include <pthread.h>
#define START(function) pthread_create(&(pthread_t){0}, NULL, function, NULL)
#endif

enum { kThreads = 4, kTurns = 500 };

static nsync_mu lock;
static nsync_cv changed;
static nsync_once once;
static nsync_note go;
static nsync_counter running;
static int starts, seats, turns;

static void count_start(void) {
  ++starts;
}

static void* take_turns(void* unused) {
  nsync_note_wait(go, nsync_time_no_deadline);
  nsync_run_once(&once, count_start);
  nsync_mu_lock(&lock);
  const int seat = seats++;
  for (int i = 0; i < kTurns; ++i) {
    while (turns % kThreads != seat) nsync_cv_wait(&changed, &lock);
    ++turns;
    nsync_cv_broadcast(&changed);
  }
  nsync_mu_unlock(&lock);
  nsync_counter_add(running, -1);
  return unused;
}

int main(void) {
  go = nsync_note_new(NULL, nsync_time_no_deadline);
  running = nsync_counter_new(kThreads);
  for (int i = 0; i < kThreads; ++i) START(take_turns);

  const nsync_time deadline = nsync_time_add(nsync_time_now(), nsync_time_ms(20));
  nsync_mu_lock(&lock);
  const int result = nsync_cv_wait_with_deadline(&changed, &lock, deadline, NULL);
  nsync_mu_unlock(&lock);
  const int timed_out = result == ETIMEDOUT && nsync_time_cmp(nsync_time_now(), deadline) >= 0;

  nsync_note_notify(go);
  nsync_counter_wait(running, nsync_time_no_deadline);
  printf("timed_out=%d starts=%d turns=%d\n", timed_out, starts, turns);
  return 0;
}
