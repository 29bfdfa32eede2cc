/* What Windows has beyond standard C, as far as a library and its harness use it. */
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "loader.h"

enum { NANOSECONDS_A_SECOND = 1000 * 1000 * 1000 };
static const uint32_t FOR_EVER = 0xffffffff;

const size_t stack_bytes = 1024 * 1024;

typedef struct {
  pthread_t thread;
  GUEST uint32_t (*body)(void*);
  void* argument;
} Thread;

static void* enter_thread(void* argument) {
  const Thread* thread = argument;
  thread->body(thread->argument);
  return NULL;
}

static GUEST Thread* CreateThread(void* security, size_t stack, GUEST uint32_t (*body)(void*),
                                  void* argument) {
  (void)security;
  (void)stack;
  Thread* thread = malloc(sizeof *thread);
  if (!thread) return NULL;
  *thread = (Thread){.body = body, .argument = argument};
  if (start_thread(&thread->thread, enter_thread, thread) == 0) return thread;
  free(thread);
  return NULL;
}

static void require_no_timeout(uint32_t milliseconds) {
  if (milliseconds != FOR_EVER) fail("cannot translate an argument", "a wait's timeout");
}

static GUEST uint32_t WaitForSingleObject(Thread* thread, uint32_t milliseconds) {
  require_no_timeout(milliseconds);
  return pthread_join(thread->thread, NULL);
}

/* Every handle is memory from malloc. */
static GUEST int CloseHandle(void* handle) {
  free(handle);
  return true;
}

/* The harness's paths are ASCII, so a "wide" one can stay as it is. */
static GUEST int MultiByteToWideChar(uint32_t page, uint32_t flags, const char* text, int length,
                                     char* wide) {
  (void)page;
  (void)flags;
  (void)length;
  if (wide) strcpy(wide, text);
  return (int)strlen(text) + 1;
}

/* The handle of a file, or of its mapping, is its path. */
static GUEST char* CreateFileW(const char* path) {
  return access(path, R_OK) == 0 ? strdup(path) : (char*)-1;
}

static GUEST char* CreateFileMappingW(const char* file) {
  return strdup(file);
}

static GUEST int GetFileSizeEx(const char* file, int64_t* bytes) {
  struct stat status;
  if (stat(file, &status) != 0) return false;
  *bytes = status.st_size;
  return true;
}

static GUEST const void* MapViewOfFile(const char* mapping) {
  return map_file(mapping);
}

/* The view goes when the harness ends, which is next. */
static GUEST int UnmapViewOfFile(void) {
  return true;
}

static GUEST int SwitchToThread(void) {
  return sched_yield() == 0;
}

static GUEST intptr_t GetCurrentProcess(void) {
  return -1;
}

/* As for a process that has threads in several groups of processors. */
static GUEST int GetProcessAffinityMask(intptr_t process, uintptr_t* allowed, uintptr_t* all) {
  (void)process;
  *allowed = *all = 0;
  return true;
}

static GUEST uint32_t GetActiveProcessorCount(void) {
  return count_processors();
}

/* It fails, as for a processor of many cores, so all count as fast. */
static GUEST int GetLogicalProcessorInformationEx(void) {
  return false;
}

static GUEST int IsProcessorFeaturePresent(uint32_t feature) {
  enum { DOT_PRODUCTS = 43, I8MM = 66, FP16 = 67 };
  return (feature == FP16 && has_fp16()) || (feature == DOT_PRODUCTS && has_dotprod()) ||
         (feature == I8MM && has_i8mm());
}

static GUEST int draw_word(uint32_t* word) {
  fill_with_entropy(word, sizeof *word);
  return 0;
}

/* A slim lock and a condition variable are one word each, which starts as zero. Here the first says
 * whether it is held, and the second counts the wakes. One mutex guards all such words. */
static pthread_mutex_t words = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t word_changed = PTHREAD_COND_INITIALIZER;

static GUEST void clear_word(uintptr_t* word) {
  *word = 0;
}

static GUEST void AcquireSRWLockExclusive(uintptr_t* held) {
  pthread_mutex_lock(&words);
  while (*held) pthread_cond_wait(&word_changed, &words);
  *held = true;
  pthread_mutex_unlock(&words);
}

static GUEST void ReleaseSRWLockExclusive(uintptr_t* held) {
  pthread_mutex_lock(&words);
  *held = false;
  pthread_cond_broadcast(&word_changed);
  pthread_mutex_unlock(&words);
}

static GUEST int SleepConditionVariableSRW(const uintptr_t* wakes, uintptr_t* held,
                                           uint32_t milliseconds) {
  require_no_timeout(milliseconds);
  pthread_mutex_lock(&words);
  *held = false;
  pthread_cond_broadcast(&word_changed);
  for (const uintptr_t seen = *wakes; *wakes == seen || *held;) {
    pthread_cond_wait(&word_changed, &words);
  }
  *held = true;
  pthread_mutex_unlock(&words);
  return true;
}

/* Windows allows spurious wakes, so this serves for waking one too. */
static GUEST void WakeAllConditionVariable(uintptr_t* wakes) {
  pthread_mutex_lock(&words);
  ++*wakes;
  pthread_cond_broadcast(&word_changed);
  pthread_mutex_unlock(&words);
}

static GUEST int QueryPerformanceCounter(int64_t* ticks) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  *ticks = (int64_t)now.tv_sec * NANOSECONDS_A_SECOND + now.tv_nsec;
  return true;
}

static GUEST int QueryPerformanceFrequency(int64_t* ticks_a_second) {
  *ticks_a_second = NANOSECONDS_A_SECOND;
  return true;
}

static GUEST double hypotenuse(double a, double b) {
  return hypot(a, b);
}

static GUEST float hypotenuse_of_floats(float a, float b) {
  return hypotf(a, b);
}

const Import system_imports[] = {
    {"AcquireSRWLockExclusive", AcquireSRWLockExclusive},
    {"CloseHandle", CloseHandle},
    {"CreateFileMappingW", CreateFileMappingW},
    {"CreateFileW", CreateFileW},
    {"CreateThread", CreateThread},
    {"GetActiveProcessorCount", GetActiveProcessorCount},
    {"GetCurrentProcess", GetCurrentProcess},
    {"GetFileSizeEx", GetFileSizeEx},
    {"GetLogicalProcessorInformationEx", GetLogicalProcessorInformationEx},
    {"GetProcessAffinityMask", GetProcessAffinityMask},
    {"InitializeConditionVariable", clear_word},
    {"InitializeSRWLock", clear_word},
    {"IsProcessorFeaturePresent", IsProcessorFeaturePresent},
    {"MapViewOfFile", MapViewOfFile},
    {"MultiByteToWideChar", MultiByteToWideChar},
    {"QueryPerformanceCounter", QueryPerformanceCounter},
    {"QueryPerformanceFrequency", QueryPerformanceFrequency},
    {"ReleaseSRWLockExclusive", ReleaseSRWLockExclusive},
    {"SleepConditionVariableSRW", SleepConditionVariableSRW},
    {"SwitchToThread", SwitchToThread},
    {"UnmapViewOfFile", UnmapViewOfFile},
    {"WaitForSingleObject", WaitForSingleObject},
    {"WakeAllConditionVariable", WakeAllConditionVariable},
    {"WakeConditionVariable", WakeAllConditionVariable},
    {"__chkstk", skip_stack_probe},
    {"_hypot", hypotenuse},
    {"_hypotf", hypotenuse_of_floats},
    {"rand_s", draw_word},
    {NULL, NULL},
};
