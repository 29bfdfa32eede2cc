#include "slim_semaphore.h"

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

void nsync_mu_semaphore_v(nsync_semaphore* space) {
  semaphore* self = (semaphore*)space;
  AcquireSRWLockExclusive(&self->lock);
  self->is_raised = 1;
  WakeConditionVariable(&self->changed);
  ReleaseSRWLockExclusive(&self->lock);
}
