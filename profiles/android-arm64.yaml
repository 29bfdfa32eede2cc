description: Android 5 (API level 21) or later on 64-bit Arm; needs the NDK
extends: base
os: android
arch: arm64
cpu: generic
format: elf
min_os: "21"
instruction_sets:
  dotprod: [-march=armv8.2-a+dotprod]
  i8mm: [-march=armv8.2-a+dotprod+i8mm]
triple: aarch64-linux-android$min_os
toolchain: ndk
flags: [-fPIC, -ffixed-x18]
reserved_registers: [x18] # for the shadow call stack
link_flags: ["-Wl,-z,max-page-size=16384"] # or a device with 16 kB pages refuses the app's library
system_libraries: [m]
emulator:
  program: qemu-aarch64
  cpu_names: {generic: cortex-a53}
  cpus_with: {dotprod: cortex-a76, i8mm: max}
imports: [
  __errno, frexpf, hypotf, ldexpf, sincos, sincosf,
  # nsync reaches the futex through syscall.
  pthread_create, pthread_join, sched_yield, syscall,
  # To seed random ops, and for the processor's features.
  arc4random_buf, getauxval,
  # To map a Program's file.
  close, lseek, mmap, munmap, open,
]
