/* The clock, sleeping, each thread's waiter, and panic. */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "headers.h"

enum { kSecondsADay = 24 * 60 * 60, kTicksASecond = 10 * 1000 * 1000 };

void nsync_windows_now_(struct timespec* now) {
  const int64_t seconds_from_1601_to_1970 = 11644473600;
  FILETIME time;
  GetSystemTimePreciseAsFileTime(&time);
  const int64_t ticks = (int64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
  now->tv_sec = ticks / kTicksASecond - seconds_from_1601_to_1970;
  now->tv_nsec = (long)(ticks % kTicksASecond * 100);
}

unsigned long nsync_windows_milliseconds_(const struct timespec* delay) {
  if (delay->tv_sec >= kSecondsADay) return kSecondsADay * 1000UL;
  return (unsigned long)delay->tv_sec * 1000 + (delay->tv_nsec + 999999) / 1000000;
}

int nsync_windows_sleep_(const struct timespec* delay) {
  for (struct timespec rest = *delay; rest.tv_sec >= 0; rest.tv_sec -= kSecondsADay) {
    Sleep(nsync_windows_milliseconds_(&rest));
  }
  return 0;
}

void nsync_windows_yield_(void) {
  SwitchToThread();
}

void nsync_panic_(const char* message) {
  DWORD written;
  WriteFile(GetStdHandle(STD_ERROR_HANDLE), message, (DWORD)strlen(message), &written, NULL);
  abort();
}

/* Fiber-local storage, unlike thread-local storage, calls a destructor when a thread ends. */
static INIT_ONCE slot_once = INIT_ONCE_STATIC_INIT;
static DWORD slot;

static BOOL CALLBACK allocate_slot(INIT_ONCE* once, void* destroy, void** context) {
  (void)once;
  (void)context;
  slot = FlsAlloc((PFLS_CALLBACK_FUNCTION)destroy);
  if (slot == FLS_OUT_OF_INDEXES) nsync_panic_("nsync: no fiber-local storage is left\n");
  return TRUE;
}

static DWORD waiter_slot(void (*destroy)(void*)) {
  InitOnceExecuteOnce(&slot_once, allocate_slot, (void*)destroy, NULL);
  return slot;
}

void* nsync_per_thread_waiter_(void (*destroy)(void*)) {
  return FlsGetValue(waiter_slot(destroy));
}

void nsync_set_per_thread_waiter_(void* waiter, void (*destroy)(void*)) {
  FlsSetValue(waiter_slot(destroy), waiter);
}
