/* Tells a library that it may run on eight processors, so that it starts more threads than a small
 * machine has. Link it with --wrap=syscall. */
#include <sys/syscall.h>

long __real_syscall(long number, long a, long b, long c, long d, long e, long f);

long __wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (number != SYS_sched_getaffinity) return __real_syscall(number, a, b, c, d, e, f);
  *(unsigned long*)c = 0xff; /* NOLINT(performance-no-int-to-ptr) */
  return sizeof(unsigned long);
}
