/* nsync's semaphore on a slim lock and a condition variable. Neither can fail to start, and neither
   holds a handle, which matters because nsync never destroys a semaphore. */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "headers.h"

typedef struct {
  SRWLOCK lock;
  CONDITION_VARIABLE changed;
  int is_raised;
} semaphore;

_Static_assert(sizeof(semaphore) <= sizeof(nsync_semaphore), "it must fit in nsync's space");

void nsync_mu_semaphore_init(nsync_semaphore* space) {
  const semaphore lowered = {SRWLOCK_INIT, CONDITION_VARIABLE_INIT, 0};
  *(semaphore*)space = lowered;
}

void nsync_mu_semaphore_p(nsync_semaphore* space) {
  semaphore* self = (semaphore*)space;
  AcquireSRWLockExclusive(&self->lock);
  while (!self->is_raised) SleepConditionVariableSRW(&self->changed, &self->lock, INFINITE, 0);
  self->is_raised = 0;
  ReleaseSRWLockExclusive(&self->lock);
}

int nsync_mu_semaphore_p_with_deadline(nsync_semaphore* space, nsync_time deadline) {
  semaphore* self = (semaphore*)space;
  AcquireSRWLockExclusive(&self->lock);
  while (!self->is_raised) {
    const nsync_time now = nsync_time_now();
    if (nsync_time_cmp(deadline, now) <= 0) break;
    const nsync_time delay = nsync_time_sub(deadline, now);
    SleepConditionVariableSRW(&self->changed, &self->lock, nsync_windows_milliseconds_(&delay), 0);
  }
  const int result = self->is_raised ? 0 : ETIMEDOUT;
  self->is_raised = 0;
  ReleaseSRWLockExclusive(&self->lock);
  return result;
}

void nsync_mu_semaphore_v(nsync_semaphore* space) {
  semaphore* self = (semaphore*)space;
  AcquireSRWLockExclusive(&self->lock);
  self->is_raised = 1;
  WakeConditionVariable(&self->changed);
  ReleaseSRWLockExclusive(&self->lock);
}
