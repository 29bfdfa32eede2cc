description: Raspberry Pi 2 to 5 and Zero 2 with 32-bit Pi OS (`getconf LONG_BIT` prints 32)
extends: linux
arch: arm
cpu: cortex-a7
# Unwind tables would import __aeabi_unwind_cpp_pr0.
flags: [-fno-unwind-tables, -fno-asynchronous-unwind-tables]
variables:
  triple: armv7a-linux-gnueabihf
  zig_target: arm-linux-gnueabihf.$min_os
emulator:
  program: qemu-arm
  cpu: cortex-a7
  sysroot: /usr/arm-linux-gnueabihf
  packages: [qemu-user, libc6-armhf-cross]
