description: Raspberry Pi 3 to 5 and Zero 2 with 64-bit Pi OS (`getconf LONG_BIT` prints 64)
extends: linux
arch: arm64
cpu: cortex-a53
variables:
  triple: aarch64-linux-gnu
  zig_target: aarch64-linux-gnu.$min_os
emulator:
  program: qemu-aarch64
  cpu: cortex-a53
  sysroot: /usr/aarch64-linux-gnu
  packages: [qemu-user, libc6-arm64-cross]
