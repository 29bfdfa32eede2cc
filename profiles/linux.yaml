abstract: true
extends: base
os: linux
format: elf
min_os: "2.28"
flags: [-fPIC]
system_libraries: [m, pthread]
imports: [
  __errno_location, bcmp, exp10, exp10f, frexpf, hypotf, ldexpf, sincos, sincosf,
  # nsync reaches the futex through syscall.
  pthread_create, pthread_join, sched_yield, syscall,
  # To map a Program's file. A 32-bit system has the second set.
  close, lseek, mmap, munmap, open, lseek64, mmap64, open64,
  # The linker defines this.
  _GLOBAL_OFFSET_TABLE_,
]
