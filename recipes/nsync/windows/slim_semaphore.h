/* nsync's semaphore on a slim lock and a condition variable. Neither can fail to start, and neither
   holds a handle, which matters because nsync never destroys a semaphore. */
#ifndef FORGE_NSYNC_SLIM_SEMAPHORE_H
#define FORGE_NSYNC_SLIM_SEMAPHORE_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "headers.h"

typedef struct {
  SRWLOCK lock;
  CONDITION_VARIABLE changed;
  int is_raised;
} semaphore;

#endif
