#pragma once

// The back end that config.h has chosen, for the .cpp files of this folder alone. A back end
// defines these in namespace os, inline, so that a library imports only what it calls:
//
//   map_file, unmap_file                              see file.h
//   read_entropy                                      see entropy.h
//   start_thread, join_thread, available_processors   see thread.h; only with FORGE_HAS_THREADS

#include "runtime/platform/config.h"

#if FORGE_OS == FORGE_OS_POSIX
#include "runtime/platform/os_posix.h"
#elif FORGE_OS == FORGE_OS_WINDOWS
#include "runtime/platform/os_windows.h"
#elif FORGE_OS == FORGE_OS_NONE
#include "runtime/platform/os_none.h"
#else
#error "FORGE_OS must be FORGE_OS_POSIX, FORGE_OS_WINDOWS or FORGE_OS_NONE"
#endif
