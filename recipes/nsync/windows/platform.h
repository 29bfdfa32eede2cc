/* What nsync's portable code expects of a platform, from kernel32 and the C library alone. */
#ifndef FORGE_NSYNC_WINDOWS_PLATFORM_H
#define FORGE_NSYNC_WINDOWS_PLATFORM_H

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* MinGW's versions of these calls are not there for MSVC's linker, so system.c has its own. */
#undef clock_gettime
#undef nanosleep
#define clock_gettime(clock, now) nsync_windows_now_(now)
#define nanosleep(delay, remaining) nsync_windows_sleep_(delay)
#define sched_yield() nsync_windows_yield_()

void nsync_windows_now_(struct timespec* now);
int nsync_windows_sleep_(const struct timespec* delay);
void nsync_windows_yield_(void);

/* Rounded up, and at most a day, as a wait must not end early or mean "for ever". */
unsigned long nsync_windows_milliseconds_(const struct timespec* delay);

#endif
