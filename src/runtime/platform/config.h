#pragma once

// What a build of the runtime runs on. This is the one place that decides, and it goes by the
// compiler's macros unless the build defines FORGE_OS, FORGE_HAS_THREADS or FORGE_HAS_MMAP itself.

// The back ends, each in a file os_NAME.h.
#define FORGE_OS_POSIX 1
#define FORGE_OS_WINDOWS 2
#define FORGE_OS_NONE 3  // bare metal: no threads, files or entropy

#ifndef FORGE_OS
#ifdef _WIN32
#define FORGE_OS FORGE_OS_WINDOWS
#else
#define FORGE_OS FORGE_OS_POSIX
#endif
#endif

// Without threads, a session runs on its caller's alone.
#ifndef FORGE_HAS_THREADS
#if FORGE_OS == FORGE_OS_NONE || defined(__wasi__) || defined(__EMSCRIPTEN__)
#define FORGE_HAS_THREADS 0
#else
#define FORGE_HAS_THREADS 1
#endif
#endif

// Without mmap(), the POSIX back end reads a file into memory.
#ifndef FORGE_HAS_MMAP
#if defined(__wasi__) || defined(__EMSCRIPTEN__)
#define FORGE_HAS_MMAP 0
#else
#define FORGE_HAS_MMAP 1
#endif
#endif

namespace forge::rt {

constexpr bool kHasThreads = FORGE_HAS_THREADS != 0;

// True inside forge itself, where shape rules meet free dimensions and kernels have reference
// loops. A shipped library drops the code for both.
#ifdef FORGE_IN_DRIVER
constexpr bool kInDriver = true;
#else
constexpr bool kInDriver = false;
#endif

}  // namespace forge::rt
