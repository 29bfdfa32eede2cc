description: Raspberry Pi 3 to 5 and Zero 2 with 64-bit Pi OS
extends: linux
arch: arm64
cpu: cortex-a53
triple: aarch64-linux-gnu
emulator:
  program: qemu-aarch64
  cpu: cortex-a53
  sysroot: /usr/aarch64-linux-gnu
  packages: [qemu-user, libc6-arm64-cross]
