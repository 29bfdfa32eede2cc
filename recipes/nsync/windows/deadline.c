/* Apart from semaphore.c, so that a linker that takes whole objects leaves the clock out. */
#include "slim_semaphore.h"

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
