/* What libSystem has beyond standard C. Darwin's mutexes and conditions are no smaller than the
 * host's, and the library initialises each by a call, so the host's functions serve as they are. */
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "loader.h"

_Static_assert(sizeof(pthread_mutex_t) <= 64 && sizeof(pthread_cond_t) <= 48, "Darwin's sizes");

const size_t stack_bytes = 512 * 1024;

typedef struct {
  double sine, cosine;
} DoublePair;

typedef struct {
  float sine, cosine;
} FloatPair;

static DoublePair sine_and_cosine(double angle) {
  return (DoublePair){sin(angle), cos(angle)};
}

static FloatPair sine_and_cosine_of_float(float angle) {
  return (FloatPair){sinf(angle), cosf(angle)};
}

static double power_of_ten(double exponent) {
  return pow(10, exponent);
}

static float power_of_ten_of_float(float exponent) {
  return powf(10, exponent);
}

static void fill_with_pattern(uint8_t* to, const uint8_t* pattern, size_t bytes) {
  for (size_t at = 0; at < bytes; ++at) to[at] = pattern[at % 16];
}

static int create_thread(pthread_t* thread, const void* attributes, void* (*body)(void*),
                         void* argument) {
  if (attributes) fail("cannot translate an argument", "a thread's attributes");
  return start_thread(thread, body, argument);
}

/* The systems number their clocks differently, and the harness reads this one alone. */
static int read_monotonic_clock(int clock, struct timespec* now) {
  (void)clock;
  return clock_gettime(CLOCK_MONOTONIC, now);
}

/* The systems number their flags differently, and the library only reads. The flags that it gives
 * mmap and lseek are the same. */
static int open_to_read(const char* path, int flags) {
  (void)flags;
  return open(path, O_RDONLY);
}

/* The systems number their settings differently too. */
static long read_setting(int name) {
  enum { DARWINS_PROCESSORS_ONLINE = 58 };
  if (name != DARWINS_PROCESSORS_ONLINE) fail("cannot translate an argument", "sysconf's name");
  return count_processors();
}

/* The library asks the first two on a processor that has AVX-512, and the rest on Arm. */
static int read_named_setting(const char* name, void* value, size_t* bytes) {
  if (strcmp(name, "kern.osrelease") == 0) {
    strncpy(value, "21.3.0", *bytes);
  } else if (strcmp(name, "hw.optional.avx512f") == 0) {
    unsigned saved_state = 0;
#ifdef __x86_64__
    __asm__ volatile("xgetbv" : "=a"(saved_state) : "c"(0) : "edx");
#endif
    *(int*)value = (saved_state & 0xe6) == 0xe6;
  } else if (strcmp(name, "hw.optional.arm.FEAT_DotProd") == 0) {
    *(int*)value = has_dotprod();
  } else if (strcmp(name, "hw.optional.arm.FEAT_I8MM") == 0) {
    *(int*)value = has_i8mm();
  } else if (strcmp(name, "hw.optional.arm.FEAT_FP16") == 0) {
    *(int*)value = has_fp16();
  } else if (strcmp(name, "hw.cpufamily") == 0) {
    *(int*)value = 0; /* the core is of no family of Apple's */
  } else if (strcmp(name, "hw.perflevel0.logicalcpu") == 0) {
    *(int*)value = (int)count_processors();
  } else {
    fail("cannot translate an argument", name);
  }
  return 0;
}

static void bind_lazily(void) {
  fail("left an import unbound", "dyld_stub_binder was called");
}

const Import system_imports[] = {
    {"___chkstk_darwin", skip_stack_probe},
    {"__bzero", bzero},
    {"__chkstk_darwin", skip_stack_probe},
    {"__exp10", power_of_ten},
    {"__exp10f", power_of_ten_of_float},
    {"__sincos_stret", sine_and_cosine},
    {"__sincosf_stret", sine_and_cosine_of_float},
    {"arc4random_buf", fill_with_entropy},
    {"bzero", bzero},
    {"clock_gettime", read_monotonic_clock},
    {"close", close},
    {"dyld_stub_binder", bind_lazily},
    {"lseek", lseek},
    {"memset_pattern16", fill_with_pattern},
    {"mmap", mmap},
    {"munmap", munmap},
    {"open", open_to_read},
    {"pthread_cond_broadcast", pthread_cond_broadcast},
    {"pthread_cond_destroy", pthread_cond_destroy},
    {"pthread_cond_init", pthread_cond_init},
    {"pthread_cond_signal", pthread_cond_signal},
    {"pthread_cond_wait", pthread_cond_wait},
    {"pthread_create", create_thread},
    {"pthread_join", pthread_join},
    {"pthread_mutex_destroy", pthread_mutex_destroy},
    {"pthread_mutex_init", pthread_mutex_init},
    {"pthread_mutex_lock", pthread_mutex_lock},
    {"pthread_mutex_unlock", pthread_mutex_unlock},
    {"sched_yield", sched_yield},
    {"sysconf", read_setting},
    {"sysctlbyname", read_named_setting},
    {NULL, NULL},
};
